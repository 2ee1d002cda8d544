import type { FilePolicy } from "@trestle/sandbox/protocol";
import { resolveLinks } from "@trestle/system/files";
import which from "which";
import { runProgram } from "../../platform/run-program.ts";

const PACKAGES = { bash: "bash", bwrap: "bubblewrap", socat: "socat", rg: "ripgrep" };
const TRIAL_DEADLINE_MS = 20_000;
const TRIAL = "--unshare-user --unshare-pid --unshare-net --ro-bind / / --proc /proc true".split(" ");

export const KERNEL_FIX =
  'Allow unprivileged user namespaces. On Ubuntu, that is "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0". A container has to allow them too.';

export class SandboxMissing extends Error {
  constructor(
    readonly reason: string,
    readonly fix: string,
  ) {
    super(`${reason} ${fix}`);
  }
}

/** Finds the programs that a sandbox is made with, and sees that the kernel lets them work. */
export async function findTools(path: string): Promise<FilePolicy["tools"]> {
  const isLinux = process.platform === "linux";
  const names = isLinux ? (["bash", "bwrap", "socat", "rg"] as const) : (["bash", "rg"] as const);
  const tools: FilePolicy["tools"] = {};
  for (const name of names) tools[name] = (await which(name, { path, nothrow: true })) ?? undefined;
  // These run inside, where a link on the way to them may be hidden.
  for (const name of ["bash", "socat"] as const) tools[name] &&= resolveLinks(tools[name]);
  const missing = names.filter((name) => !tools[name]).map((name) => PACKAGES[name]);
  if (missing.length > 0)
    throw new SandboxMissing(
      `The sandbox needs ${missing.join(", ")}, which this machine lacks.`,
      `Install ${missing.length > 1 ? "them" : "it"}, for example with "${isLinux ? "sudo apt" : "brew"} install ${missing.join(" ")}".`,
    );
  const trial = tools.bwrap && (await runProgram(tools.bwrap, TRIAL, { deadlineMs: TRIAL_DEADLINE_MS }));
  if (trial && trial.code !== 0)
    throw new SandboxMissing(`The kernel refuses the sandbox (${trial.output}).`, KERNEL_FIX);
  return tools;
}
