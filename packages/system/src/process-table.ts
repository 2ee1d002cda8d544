import { execFile } from "node:child_process";
import { readdir, readFile } from "node:fs/promises";
import { promisify } from "node:util";

/** Whether any member of a process group was started with this `NAME=value` in its environment. */
export async function groupHasVariable(group: number, assignment: string): Promise<boolean> {
  const environments = process.platform === "linux" ? await fromProc(group) : await fromPs(group);
  return environments.some((environment) => environment.includes(assignment));
}

async function fromProc(group: number): Promise<string[]> {
  // A process can exit between the listing and the read.
  const read = (pid: string, file: string): Promise<string> =>
    readFile(`/proc/${pid}/${file}`, "utf8").catch(() => "");
  const environments: string[] = [];
  for (const pid of (await readdir("/proc")).filter((name) => /^\d+$/.test(name))) {
    const stat = await read(pid, "stat");
    const [, , processGroup] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    if (Number(processGroup) === group) environments.push(await read(pid, "environ"));
  }
  return environments;
}

async function fromPs(group: number): Promise<string[]> {
  // `ps` exits with 1 when the group has no members.
  const listing = await promisify(execFile)("ps", ["-Eww", "-o", "command=", "-g", String(group)]).catch(
    () => null,
  );
  return listing ? [listing.stdout] : [];
}
