import type { Project } from "@trestle/protocol/project";
import { type Carriage, cloneProject, moveThread } from "@trestle/protocol/transfers";
import { type Command, Option } from "commander";
import { print } from "../invocation.ts";
import { type Site, siteNamed, siteWith, twinOf, withSite, withSites } from "../sites.ts";
import type { GlobalOptions } from "../target.ts";
import { describe as describeThread } from "./thread-text.ts";

interface ToFlags extends GlobalOptions {
  to?: string;
  toUrl?: string;
  toToken?: string;
}

const withDestination = (command: Command): Command =>
  command
    .addOption(new Option("--to <name>", 'an SSH environment, or "main"').conflicts(["toUrl", "toToken"]))
    .option("--to-url <url>", "any other environment's address")
    .option("--to-token <token>", "an owner's token for --to-url");

async function request({ target }: Site, path: string, init: RequestInit = {}): Promise<Response> {
  const headers = { ...init.headers, authorization: `Bearer ${target.token}` };
  // To be able to follow a redirect, fetch would keep the whole body in memory.
  const response = await fetch(target.url.replace(/\/$/, "") + path, { ...init, headers, redirect: "error" });
  if (response.ok) return response;
  const body: unknown = await response.json().catch(() => null);
  throw new Error(
    body instanceof Object && "error" in body ? String(body.error) : `It answered ${response.status}.`,
  );
}

const carriageOf = (from: Site, to: Site): Carriage => ({
  from: { name: from.name, transfers: from.api.transfers },
  to: { name: to.name, transfers: to.api.transfers },
  onStep: (text) => process.stderr.isTTY && console.error(`${text}…`),
  async carry(path, bytes) {
    const { body } = await request(from, path);
    await request(to, path, {
      method: "PUT",
      body,
      duplex: "half",
      headers: { "content-length": `${bytes}` },
    });
  },
});

/** Finds the environment that has something, and the one that it is to go to. */
function between<Found, Result>(
  command: Command,
  find: (site: Site) => Promise<Found>,
  work: (from: Site, found: Found, to: Site) => Promise<Result>,
): Promise<Result> {
  const flags = command.optsWithGlobals<ToFlags>();
  const { to, toUrl, toToken } = flags;
  if (!to && !(toUrl && toToken)) command.error("error: give --to, or both --to-url and --to-token");
  return withSites(flags, async (sites) => {
    const [from, found] = await siteWith(flags.on ? [siteNamed(sites, flags.on)] : sites, find);
    const go = (site: Site): Promise<Result> => work(from, found, site);
    return to ? go(siteNamed(sites, to)) : withSite({ url: toUrl, token: toToken }, go);
  });
}

export function addMoveCommand(thread: Command): void {
  withDestination(thread.command("move <id>"))
    .description("move its commits, uncommitted work and conversation to another environment")
    .option("--project <id>", "the project over there (default: the one of the same repository)")
    .option("--provider <key>", "another agent to go on with")
    .action(async (threadId: string, flags: { project?: string; provider?: string }, command: Command) => {
      const moved = await between(
        command,
        ({ api }) => api.threads.get.query({ threadId }),
        async (from, { projectId, provider }, to) =>
          moveThread(carriageOf(from, to), {
            threadId,
            projectId: flags.project ?? (await twinOf(from, projectId, to)),
            provider: flags.provider ?? provider,
          }),
      );
      await print(command, moved, describeThread);
    });
}

export function addCloneCommand(project: Command, describe: (project: Project) => Promise<string>): void {
  withDestination(project.command("clone <id>"))
    .description("copy its repository to another environment, and add it there")
    .option("--path <dir>", "a new folder over there (default: its name, in the home folder)")
    .action(async (projectId: string, { path }: { path?: string }, command: Command) => {
      const find = async ({ api }: Site): Promise<Project> => {
        const found = (await api.projects.list.query()).find(({ id }) => id === projectId);
        if (found) return found;
        throw new Error(`No project has the id ${projectId}. "trestle project list" shows them.`);
      };
      const cloned = await between(command, find, (from, found, to) =>
        cloneProject(carriageOf(from, to), projectId, path ?? `~/${found.path.split("/").at(-1)}`),
      );
      await print(command, cloned, describe);
    });
}
