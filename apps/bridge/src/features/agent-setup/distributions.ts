import { createHash } from "node:crypto";
import { createWriteStream, existsSync } from "node:fs";
import { chmod, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { quoteWord } from "@trestle/protocol/command-line";
import { MiB } from "@trestle/protocol/limits";
import type { ProviderEntry } from "@trestle/protocol/provider";
import { isInside } from "@trestle/system/files";
import { z } from "zod";
import type { UserPrograms } from "../../runtime/user-programs.ts";
import type { Distribution } from "./registry.ts";

const DEADLINE_MS = 15 * 60_000;
const LARGEST_DOWNLOAD = 2048 * MiB;

const Manifest = z.object({ bin: z.union([z.string(), z.record(z.string(), z.string())]).default({}) });

type Kind<Name> = Extract<Distribution, { kind: Name }>;
type Installed = Pick<ProviderEntry, "command" | "args" | "env">;

export interface InstallSite {
  folder: string;
  programs: UserPrograms;
  onProgress(line: string): void;
}

const npmArguments = (spec: string): string[] => [
  "install",
  "--no-audit",
  "--no-fund",
  "--loglevel",
  "http",
  "--prefix",
  ".",
  spec,
];
const uvArguments = (spec: string): string[] => ["tool", "install", spec];
const line = (words: string[]): string => words.map(quoteWord).join(" ");

export function describeSteps(from: Distribution): string[] {
  const variables = Object.entries(from.env ?? {}).map(([name, value]) => `${name}=${value}`);
  const given = [...variables, ...from.args];
  const start = given.length > 0 ? [`Start the agent with: ${line(given)}`] : [];
  if (from.kind === "npm") return [line(["npm", ...npmArguments(from.package)]), ...start];
  if (from.kind === "uvx") return [line(["uv", ...uvArguments(from.package)]), ...start];
  const check = from.sha256
    ? `Check that its SHA-256 is ${from.sha256}`
    : "The registry gives no checksum for it";
  return [`Download ${from.archive}`, check, `Unpack it, and use ${from.cmd}`, ...start];
}

export async function installFrom(from: Distribution, site: InstallSite): Promise<Installed> {
  const command = await (from.kind === "npm"
    ? fromNpm(from, site)
    : from.kind === "uvx"
      ? fromUv(from, site)
      : fromArchive(from, site));
  if (!existsSync(command)) throw new Error(`It has no program ${command}.`);
  return { command, args: from.args, env: from.env };
}

async function run(
  site: InstallSite,
  command: string,
  args: string[],
  env?: NodeJS.ProcessEnv,
): Promise<void> {
  const onOutput = (text: string): void => site.onProgress(text.trim().split("\n").at(-1) ?? "");
  const { code, started, output } = await site.programs.run(command, args, {
    cwd: site.folder,
    deadlineMs: DEADLINE_MS,
    env,
    onOutput,
  });
  if (!started) throw new Error(`It needs "${command}", which was not found. Install that, and try again.`);
  if (code !== 0) throw new Error(`${command} failed:\n${output.slice(-2000)}`);
}

async function fromNpm({ package: spec, bin: wanted }: Kind<"npm">, site: InstallSite): Promise<string> {
  const name = spec.replace(/(.)@.*$/, "$1");
  const shortName = name.replace(/^.*\//, "");
  // Some agents put their native program in place with an install script.
  await writeFile(
    join(site.folder, "package.json"),
    JSON.stringify({ private: true, allowScripts: { [name]: true } }),
  );
  await run(site, "npm", npmArguments(spec));
  const modules = join(site.folder, "node_modules");
  const { bin } = Manifest.parse(JSON.parse(await readFile(join(modules, name, "package.json"), "utf8")));
  const names = typeof bin === "string" ? [] : Object.keys(bin);
  return join(modules, ".bin", wanted ?? (names.includes(shortName) ? shortName : (names[0] ?? shortName)));
}

async function fromUv({ package: spec }: Kind<"uvx">, site: InstallSite): Promise<string> {
  const bin = join(site.folder, "bin");
  await run(site, "uv", uvArguments(spec), { UV_TOOL_DIR: join(site.folder, "tools"), UV_TOOL_BIN_DIR: bin });
  return join(bin, spec.replace(/(@|==).*$/, ""));
}

async function fromArchive({ archive, sha256, cmd }: Kind<"binary">, site: InstallSite): Promise<string> {
  const program = resolve(site.folder, cmd);
  if (!isInside(site.folder, program)) throw new Error(`Its program, ${cmd}, is outside its own folder.`);
  const file = join(site.folder, ".download");
  const hash = await download(archive, file, site);
  if (sha256 && hash !== sha256.toLowerCase())
    throw new Error(`The download does not match its checksum, so it was not used. Its SHA-256 is ${hash}.`);
  const { pathname } = new URL(archive);
  if (pathname.endsWith(".zip")) await run(site, "unzip", ["-q", file]);
  else if (/\.(tgz|tbz2|tar(\.\w+)?)$/.test(pathname))
    await run(site, "tar", ["-x", "--no-same-owner", "-f", file]);
  else await rename(file, program);
  await rm(file, { force: true });
  if (existsSync(program)) await chmod(program, 0o755);
  return program;
}

/** Resolves with its SHA-256. */
async function download(url: string, file: string, { onProgress }: InstallSite): Promise<string> {
  const { ok, status, body } = await fetch(url, { signal: AbortSignal.timeout(DEADLINE_MS) });
  if (!ok || !body) throw new Error(`${url} answered with status ${status}.`);
  const hash = createHash("sha256");
  let size = 0;
  async function* counted(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
    for await (const chunk of chunks) {
      size += chunk.length;
      if (size > LARGEST_DOWNLOAD) throw new Error(`The download is over ${LARGEST_DOWNLOAD / MiB} MiB.`);
      hash.update(chunk);
      onProgress(`Downloaded ${Math.floor(size / MiB)} MiB`);
      yield chunk;
    }
  }
  await pipeline(counted(body), createWriteStream(file));
  return hash.digest("hex");
}
