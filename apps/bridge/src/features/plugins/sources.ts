import { mkdir, stat, writeFile } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import type { PluginHost } from "@trestle/plugin-host/host/host";
import { unpackArchive } from "@trestle/plugin-host/host/packages/archive";
import { isArchiveName, isGitUrl, type Plugin } from "@trestle/protocol/plugin";
import { Refusal } from "@trestle/protocol/refusal";
import { expandHome } from "@trestle/system/files";
import { resolveFolder } from "../../platform/folders.ts";
import type { UserPrograms } from "../../runtime/user-programs.ts";

const FETCH_DEADLINE_MS = 5 * 60_000;

// The user's credentials and proxies apply. Whatever a repository could get run through their settings does not.
const NOTHING_RUNS = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "submodule.recurse=false"];
const FILES_AS_THEY_ARE = "* -text -filter -ident\n";
const GIT_ALLOW_PROTOCOL = "https:http:ssh:git:file";

/** Installs from a folder, a `.tgz` or a git URL. Each is only copied: no script, hook or build of it runs. */
export async function installFrom(
  plugins: PluginHost,
  programs: UserPrograms,
  source: string,
): Promise<Plugin> {
  if (isGitUrl(source)) {
    const shownAs = withoutCredentials(source);
    return plugins.packages.inScratch(async (root) => {
      await checkOut(programs, source, root);
      return plugins.install({ root, shownAs });
    });
  }
  const path = expandHome(source);
  const found = isAbsolute(path) ? await stat(path).catch(() => null) : undefined;
  if (found === null && isArchiveName(path))
    throw new Refusal("NOT_FOUND", `There is no file at ${source}. Check the spelling.`);
  if (!found?.isFile()) {
    const root = await resolveFolder(source);
    return plugins.install({ root, shownAs: root });
  }
  if (!isArchiveName(path))
    throw new Refusal("BAD_REQUEST", `${source} is a file. Choose a folder, a .tgz or a git URL.`);
  return plugins.packages.inScratch(async (folder) =>
    plugins.install(await unpackArchive(path, folder, path)),
  );
}

const withoutCredentials = (text: string): string => text.replace(/(https?:\/\/)[^/\s]*@/gi, "$1");

async function checkOut(programs: UserPrograms, source: string, cwd: string): Promise<void> {
  const [url = "", ref = "HEAD"] = source.replace(/^git\+/, "").split(/#(.+)/);
  const refuse = (problem: string): never => {
    throw new Refusal("BAD_REQUEST", withoutCredentials(problem));
  };
  if (isArchiveName(url)) refuse(`${url} is no repository. Download it, and install the file.`);
  if (!/^\w[^\s:*?[\\^~]*$/.test(ref)) refuse(`"${ref}" is not the name of a branch, a tag or a commit.`);
  const git = async (...args: string[]): Promise<void> => {
    const settings = NOTHING_RUNS.flatMap((setting) => ["-c", setting]);
    const options = { cwd, env: { GIT_ALLOW_PROTOCOL }, deadlineMs: FETCH_DEADLINE_MS };
    const { code, started, output } = await programs.run("git", [...settings, ...args], options);
    if (code !== 0) refuse(`${source} could not be fetched. ${started ? output : "Git is not installed."}`);
  };
  await git("init", "--quiet", "--template=");
  await mkdir(join(cwd, ".git/info"), { recursive: true });
  await writeFile(join(cwd, ".git/info/attributes"), FILES_AS_THEY_ARE);
  await git("fetch", "--quiet", "--depth=1", "--no-tags", "--no-auto-gc", "--", url, ref);
  await git("checkout", "--quiet", "--detach", "FETCH_HEAD");
}
