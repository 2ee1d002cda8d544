import type { ThreadPull } from "@trestle/protocol/pull-request";
import type { Command } from "commander";
import type { Api } from "../connection.ts";
import { ask, readText } from "../invocation.ts";
import { fields, printable } from "../output.ts";
import { inRepository, type MethodFlags, methodOf, succeeded, targetOf, withMethods } from "./landing.ts";

export function addPullCommands(thread: Command): void {
  const pr = thread.command("pr").description("open, follow and merge a thread's pull request, through gh");

  inRepository(pr.command("open <id>"))
    .description("push its branch, and open a draft")
    .option("--title <text>", "default: the thread's")
    .option("--body <text>", "or - to read it from standard input (default: the repository's template)")
    .option("--no-draft", "ready for review at once")
    .action(
      async (
        threadId: string,
        flags: { title?: string; body?: string; draft: boolean },
        command: Command,
      ) => {
        const written = flags.body && (await readText(flags.body));
        const work = async (api: Api): Promise<{ url?: string }> => {
          const title = flags.title ?? (await api.threads.get.query({ threadId })).title;
          const body = written ?? (await api.pulls.template.query(targetOf(command)));
          return {
            url: succeeded(
              await api.pulls.create.mutate({ ...targetOf(command), title, body, draft: flags.draft }),
              threadId,
            ).url,
          };
        };
        await ask(command, work, ({ url }) => printable(url ?? "Opened."));
      },
    );

  inRepository(pr.command("show <id>"))
    .description("show its checks and its unresolved comments")
    .action((_id: string, _, command: Command) => ask(command, (api) => requirePull(api, command), describe));

  inRepository(pr.command("send <id> [comments...]"))
    .description("send review comments to the agent, by default all of them")
    .action((_id: string, chosen: string[], _, command: Command) =>
      thenShow(command, (api, { comments }) => {
        if (comments.length === 0) throw new Error("The pull request has no unresolved comments.");
        return api.pulls.sendComments.mutate({
          ...targetOf(command),
          ids: chosen.length > 0 ? chosen : comments.map(({ id }) => id),
        });
      }),
    );

  inRepository(pr.command("ready <id>"))
    .description("mark a draft as ready for review")
    .action((_id: string, _, command: Command) =>
      thenShow(command, (api) => api.pulls.markReady.mutate(targetOf(command))),
    );

  withMethods(inRepository(pr.command("merge <id>")))
    .description("merge it once its checks have passed")
    .option("--cancel", "stop waiting to merge it")
    .action((_id: string, flags: MethodFlags & { cancel?: boolean }, command: Command) =>
      thenShow(command, (api, { commit }) =>
        flags.cancel
          ? api.pulls.cancelMerge.mutate(targetOf(command))
          : api.pulls.merge.mutate({ ...targetOf(command), commit, method: methodOf(flags) }),
      ),
    );
}

async function requirePull(api: Api, command: Command): Promise<ThreadPull> {
  const pull = await api.pulls.ofThread.query(targetOf(command));
  if (pull) return pull;
  throw new Error(
    `This thread has no pull request. Open one with "trestle thread pr open ${targetOf(command).threadId}".`,
  );
}

function thenShow(command: Command, step: (api: Api, pull: ThreadPull) => Promise<void>): Promise<void> {
  const work = async (api: Api): Promise<ThreadPull> => {
    await step(api, await requirePull(api, command));
    return requirePull(api, command);
  };
  return ask(command, work, describe);
}

async function describe({
  url,
  title,
  state,
  draft,
  checks,
  comments,
  mergesBy,
}: ThreadPull): Promise<string> {
  const summary = await fields({
    URL: url,
    Title: title,
    State: mergesBy ? `waits for its checks, to ${mergesBy}` : draft && state === "open" ? "draft" : state,
    Checks: checks.map((check) => `${check.name}: ${check.state}`).join(", ") || null,
  });
  const lines = comments.flatMap(({ id, place, remarks }) => [
    `\n${id}${place ? `  ${place.path}:${place.line}` : ""}`,
    ...remarks.map(({ author, text }) => `${author}: ${text}`.replace(/^/gm, "  ")),
  ]);
  return [summary, ...lines.map(printable)].join("\n");
}
