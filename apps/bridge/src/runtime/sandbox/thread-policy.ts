import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { joinGrants, NO_GRANTS } from "@trestle/protocol/grants";
import type { Policy } from "@trestle/sandbox/protocol";
import { resolveLinks } from "@trestle/system/files";
import type { HomePaths } from "@trestle/system/home";
import type { Address } from "../../platform/address.ts";
import type { Config } from "../../platform/config.ts";
import { installedPath } from "../../platform/installation.ts";
import type { GrantStore } from "../../records/projects/grants.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import type { SandboxedBranches } from "../../workspace/sandboxed-branches.ts";
import { PORTS_PER_THREAD, type Ports } from "../ports.ts";
import type { SearchPath } from "../search-path.ts";
import { needsOf } from "./agent-needs.ts";
import { harmlessOf } from "./environment.ts";
import { joinRules, rulesFor, trestlesOwn } from "./file-rules.ts";
import { gitAccessTo, gitVariables } from "./git-rules.ts";
import { hostOfUrl, REGISTRIES } from "./hosts.ts";
import { OwnHome } from "./own-home.ts";

/** A program of a thread. */
export interface ThreadProgram {
  argv: string[];
  /** The user's variables, of which a sandbox gets few. */
  inherited: NodeJS.ProcessEnv;
  /** Meant for this program, and laid over those. */
  env: NodeJS.ProcessEnv;
  /** Only the agent gets its keys. */
  isAgent?: boolean;
  hasTerminal?: boolean;
}

type ThreadPolicy = Omit<Policy, "tools" | "emptyFolder" | "bridge" | "opening">;

/** Says what a thread's sandbox may use. */
export class ThreadPolicies {
  constructor(
    private readonly address: Address,
    private readonly branches: SandboxedBranches,
    private readonly checkouts: Checkouts,
    private readonly config: Config,
    private readonly grants: GrantStore,
    private readonly paths: HomePaths,
    private readonly ports: Ports,
    private readonly searchPath: SearchPath,
    private readonly threads: Threads,
  ) {}

  folderOf(threadId: string): string {
    return resolveLinks(join(this.paths.sandboxes, threadId));
  }

  async homeOf(threadId: string): Promise<OwnHome> {
    const { provider } = this.threads.require(threadId);
    const entry = this.config.current.providers[provider];
    const env = { ...(await this.searchPath.environment()), ...entry?.env };
    return new OwnHome(this.folderOf(threadId), needsOf(provider, entry), env);
  }

  async policyFor(
    threadId: string,
    { inherited, env, isAgent, hasTerminal = false }: ThreadProgram,
  ): Promise<ThreadPolicy> {
    const { paths } = this;
    const { projectId, provider } = this.threads.require(threadId);
    const entry = this.config.current.providers[provider];
    const agent = needsOf(provider, entry);
    const own = entry?.sandbox ?? NO_GRANTS;
    const project = this.grants.of(projectId);
    const granted = joinRules(await rulesFor(paths, joinGrants(own, project)));
    const home = await this.homeOf(threadId);
    const { files, furnishing } = await home.layOut([...granted.readable, ...granted.writable]);
    const checkouts = await this.checkouts.requireAll(threadId);
    const git = await Promise.all(checkouts.map((checkout) => gitAccessTo(checkout, this.branches)));
    const gitLinks = git.flatMap(({ links }) => links);
    const gitConfig = join(this.folderOf(threadId), "gitconfig");
    const attachments = join(paths.attachments, threadId);
    await mkdir(attachments, { recursive: true });
    const port = await this.ports.of(threadId);
    const variables = [...project.variables, ...(isAgent ? own.variables : [])];
    return {
      files: joinRules(files, granted, ...git.map((access) => access.files), {
        hidden: trestlesOwn(paths),
        readable: [
          attachments,
          gitConfig,
          paths.agents,
          join(paths.root, "bin"),
          installedPath("apps"),
          process.execPath,
        ],
        writable: [this.checkouts.folderOf(threadId)],
      }),
      env: {
        ...harmlessOf(inherited, variables, isAgent ? agent?.variables : undefined),
        ...(await gitVariables(checkouts[0].root, gitConfig, inherited)),
        ...(isAgent && agent?.env),
        NODE_USE_ENV_PROXY: "1",
        CLAUDE_CODE_TMPDIR: home.temporary,
        ...env,
        ...(agent?.folderVariable && { [agent.folderVariable]: undefined }),
        HOME: home.path,
        TRESTLE_HOME: undefined,
        TRESTLE_THREAD_ID: threadId,
        PLANEAI_SOCKET: undefined,
      },
      temporaryFolder: home.temporary,
      hosts: [
        hostOfUrl(this.address.localUrl),
        ...(agent?.hosts ?? []),
        ...(await home.modelServices()),
        ...own.hosts,
        ...REGISTRIES,
      ],
      quietHosts: agent?.quietHosts ?? [],
      unwatched: [...home.busyFolders, ...gitLinks.map(({ path }) => path)],
      descriptors: 3,
      workplace: {
        hasTerminal,
        ownPorts: Array.from({ length: PORTS_PER_THREAD }, (_, offset) => port + offset),
        furnishing: { ...furnishing, links: [...furnishing.links, ...gitLinks] },
      },
    };
  }
}
