import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { resolveLinks } from "@trestle/system/files";
import { runProgram } from "../../platform/run-program.ts";
import { underWarden } from "../../runtime/sandbox/command.ts";
import { findTools, KERNEL_FIX, SandboxMissing } from "../../runtime/sandbox/tools.ts";

const DEADLINE_MS = 60_000;

const SCRIPT = 'cat "$1/hidden/secret"; touch "$1/outside" "$1/work/inside"; echo tried';

/** Runs a program in a real sandbox, and sees that it can do what it may and nothing else. */
export async function trySandbox(path: string): Promise<void> {
  const tools = await findTools(path);
  const folder = resolveLinks(await mkdtemp(join(tmpdir(), "trestle-doctor-")));
  const [hidden, work] = [join(folder, "hidden"), join(folder, "work")];
  try {
    for (const each of [join(hidden, "empty"), work]) await mkdir(each, { recursive: true });
    await writeFile(join(hidden, "secret"), "leaked");
    const policy = {
      ...{
        tools,
        emptyFolder: join(hidden, "empty"),
        temporaryFolder: work,
        env: { PATH: path },
        descriptors: 3,
      },
      ...{ hosts: [], quietHosts: [], unwatched: [], opening: { hosts: [], ports: [] } },
      files: { hidden: [hidden], readable: [], writable: [work], frozen: [] },
      bridge: { socket: join(hidden, "none"), subject: "" },
    };
    const { argv, env } = underWarden(policy, {
      argv: ["/bin/sh", "-c", SCRIPT, "sh", folder],
      env: { PATH: path },
    });
    const { stdout, output } = await runProgram(argv[0] ?? "", argv.slice(1), {
      cwd: work,
      env,
      deadlineMs: DEADLINE_MS,
    });
    const holds =
      stdout.toString() === "tried\n" &&
      existsSync(join(work, "inside")) &&
      !existsSync(join(folder, "outside"));
    if (!holds) throw new SandboxMissing(`A trial failed: ${output}`, KERNEL_FIX);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
