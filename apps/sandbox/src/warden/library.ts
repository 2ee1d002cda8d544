import { existsSync, statSync, writeSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";
import { messageOf } from "@trestle/protocol/refusal";
import { isInside } from "@trestle/system/files";
import { type FilePolicy, POLICY_VARIABLE } from "../protocol.ts";

const COULD_NOT_START = 125;

/** The library lets every sandbox write here, which would join them all. */
const SHARED_FOLDER = "/tmp/claude";

export const builtFile = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

export const readPolicy = <Policy extends FilePolicy>(): Policy =>
  JSON.parse(process.env[POLICY_VARIABLE] ?? "");

/** All of the library's settings but the network's. It also moves this process to where the library may leave files. */
export function settingsFor({
  tools,
  emptyFolder,
  files,
}: FilePolicy): Omit<SandboxRuntimeConfig, "network"> {
  const pattern = Object.values(files)
    .flat()
    .find((path) => /[*?[\]]/.test(path));
  if (pattern)
    throw new Error(`It would read ${pattern} as a pattern. Use a folder without * ? [ or ] in its path.`);
  process.chdir(emptyFolder);
  // Within what is hidden, the library lays a readable folder over the writable ones in it, unless those are hidden anew.
  const buried = files.writable.filter(
    (path) =>
      files.readable.some((folder) => isInside(folder, path)) &&
      statSync(path, { throwIfNoEntry: false })?.isDirectory(),
  );
  return {
    bwrapPath: tools.bwrap,
    socatPath: tools.socat,
    ripgrep: { command: tools.rg ?? "rg" },
    seccomp: { applyPath: builtFile(`sandbox-runtime/vendor/seccomp/${process.arch}/apply-seccomp`) },
    javaAgentJarPath: builtFile("sandbox-runtime/vendor/java-proxy-agent/srt-proxy-agent.jar"),
    allowPty: true,
    filesystem: {
      denyRead: [...files.hidden, ...buried],
      allowRead: files.readable,
      allowWrite: files.writable,
      denyWrite: [...files.frozen, ...(existsSync(SHARED_FOLDER) ? [SHARED_FOLDER] : [])],
    },
  };
}

export function giveUp(error: unknown): never {
  writeSync(2, `The sandbox could not start. ${messageOf(error)}\n`);
  process.exit(COULD_NOT_START);
}
