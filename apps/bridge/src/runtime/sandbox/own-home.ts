import { existsSync } from "node:fs";
import { cp, mkdir, readdir, readFile, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { join, relative } from "node:path";
import type { FileRules, Furnishing } from "@trestle/sandbox/protocol";
import { isInside, resolveLinks } from "@trestle/system/files";
import { runProgram } from "../../platform/run-program.ts";
import { AGENTS_OWN, type AgentNeeds, allStateFolders, stateFolderOf } from "./agent-needs.ts";
import { servicesNamedIn } from "./hosts.ts";
import { CACHE_LOCKS, CACHES, SECRETS, SHARED_CACHES } from "./user-home.ts";

const CONVERSATION_FILE = /\.jsonl?$/;
/** Gemini names a conversation's file after this much of its id. */
const ID_CHARACTERS = 8;

const inUsersHome = (path: string): string => join(homedir(), path);

/**
 * The home folder of a thread's sandbox. It holds links to what is in the user's, so that their tools and settings are
 * found, and its own caches and state.
 */
export class OwnHome {
  readonly path: string;
  readonly temporary: string;
  private readonly caches: string;

  /** `env` is the user's, with the provider's own. */
  constructor(
    folder: string,
    private readonly agent: AgentNeeds | undefined,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    this.path = join(folder, "home");
    this.temporary = join(folder, "tmp");
    this.caches = join(folder, "caches");
  }

  /** Where writing is of no interest. */
  get busyFolders(): string[] {
    return [...CACHES, this.agent?.folder ?? []].flat().map((path) => join(this.path, path));
  }

  /** `granted` are whole paths, and may be among the secrets. */
  async layOut(granted: string[]): Promise<{ files: Partial<FileRules>; furnishing: Furnishing }> {
    const { agent, caches, path, temporary } = this;
    for (const folder of [path, temporary, caches]) await mkdir(folder, { recursive: true, mode: 0o700 });
    const isGranted = (each: string): boolean => granted.includes(resolveLinks(inUsersHome(each)));
    const secrets = [...SECRETS, ...AGENTS_OWN].filter((each) => !isGranted(each));
    const [settings, signIn] = [this.ownedByAgent(agent?.settings), this.ownedByAgent(agent?.signIn)];
    const copies = this.copies.filter(({ source }) => existsSync(source));
    const cacheLinks = CACHES.filter((each) => !isGranted(each)).map((each) => ({
      path: join(path, each),
      target: join(caches, each),
    }));
    const sharedCaches = SHARED_CACHES.map((each) => ({
      path: join(caches, each),
      target: inUsersHome(each),
    }));
    const apart = [...secrets, ...cacheLinks.map((link) => relative(path, link.path)), ...CACHE_LOCKS];
    return {
      files: {
        hidden: [
          ...secrets.map(inUsersHome),
          ...allStateFolders(this.env).filter((each) => !granted.includes(each)),
        ],
        readable: [...settings.map(({ target }) => target), ...copies.map(({ source }) => source)],
        writable: [path, temporary, caches, ...signIn.map(({ target }) => target)],
      },
      furnishing: {
        home: { from: homedir(), to: path, apart },
        folders: cacheLinks.map(({ target }) => target),
        links: [
          ...cacheLinks,
          ...sharedCaches.filter(({ target }) => existsSync(target)),
          ...settings,
          ...signIn,
        ],
        grantedLinks: granted
          .map((target) => ({ name: relative(resolveLinks(homedir()), target), target }))
          // A folder that holds something of the sandbox's own has a link for each of its other entries instead.
          .filter(
            ({ name }) =>
              name !== "" &&
              !name.startsWith("../") &&
              name !== ".." &&
              !apart.some((each) => each.startsWith(`${name}/`)),
          )
          .map(({ name, target }) => ({ path: join(path, name), target })),
        copies,
      },
    };
  }

  /** Those that the agent's settings and variables name. */
  async modelServices(): Promise<string[]> {
    const files = this.ownedByAgent(this.agent?.settings).map(({ target }) =>
      readFile(target, "utf8").catch(() => ""),
    );
    const variables = Object.entries(this.env).filter(([name]) => this.agent?.variables.test(name));
    return servicesNamedIn(
      [...(await Promise.all(files)), ...variables.map((pair) => pair.join("="))].join("\n"),
    );
  }

  /** So that the agent resumes on the other side of the wall. Nothing may be running in the sandbox. */
  async carryConversation(id: string, way: "in" | "out"): Promise<void> {
    const { agent } = this;
    if (!agent?.conversations || id.length < ID_CHARACTERS) return;
    const inside = join(this.path, agent.folder, agent.conversations);
    const outside = join(stateFolderOf(agent, this.env), agent.conversations);
    const [from, to] = way === "in" ? [outside, inside] : [inside, outside];
    const isLinked = (path: string): boolean => isInside(inside, path) && resolveLinks(path) !== path;
    for (const entry of await readdir(from, { recursive: true, withFileTypes: true }).catch(() => [])) {
      const source = join(entry.parentPath, entry.name);
      const isWanted = entry.name.includes(id) || entry.name.includes(`-${id.slice(0, ID_CHARACTERS)}.`);
      if (!entry.isFile() || !CONVERSATION_FILE.test(entry.name) || !isWanted) continue;
      const target = join(to, relative(from, source));
      if (isLinked(source) || isLinked(target)) continue;
      await rm(target, { force: true });
      await cp(source, target);
    }
  }

  /** Its agent's state stays. */
  async clearCaches(): Promise<void> {
    // Go makes its modules read-only.
    await runProgram("chmod", ["-R", "u+w", this.caches, this.temporary]);
    for (const folder of [this.caches, this.temporary]) await rm(folder, { recursive: true, force: true });
  }

  private get copies(): Furnishing["copies"] {
    const { copied, folderVariable = "" } = this.agent ?? {};
    return copied
      ? [{ path: join(this.path, copied), source: join(this.env[folderVariable] || homedir(), copied) }]
      : [];
  }

  private ownedByAgent(names: string[] = []): Furnishing["links"] {
    const { agent, env, path } = this;
    if (!agent) return [];
    return names
      .map((name) => ({
        path: join(path, agent.folder, name),
        target: resolveLinks(join(stateFolderOf(agent, env), name)),
      }))
      .filter(({ target }) => existsSync(target));
  }
}
