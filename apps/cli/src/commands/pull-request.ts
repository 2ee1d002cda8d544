import type { ThreadPull } from "@trestle/protocol/pull-request";
import type { Command } from "commander";
import type { Api } from "../connection.ts";
import { ask, readText } from "../invocation.ts";
import { fields, printable } from "../output.ts";
import { type MethodFlags, methodOf, succeeded, withMethods } from "./landing.ts";

export function addPullCommands(thread: Command): void {
  const pr = thread.command("pr").description("open, follow and merge a thread's pull request, through gh");

  pr.command("open <id>")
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
          const body = written ?? (await api.pulls.template.query({ threadId }));
          return {
            url: succeeded(
              await api.pulls.create.mutate({ threadId, title, body, draft: flags.draft }),
              threadId,
            ).url,
          };
        };
        await ask(command, work, ({ url }) => printable(url ?? "Opened."));
      },
    );

  pr.command("show <id>")
    .description("show its checks and its unresolved comments")
    .action((threadId: string, _, command: Command) =>
      ask(command, (api) => requirePull(api, threadId), describe),
    );

  pr.command("send <id> [comments...]")
    .description("send review comments to the agent, by default all of them")
    .action((threadId: string, chosen: string[], _, command: Command) =>
      thenShow(command, threadId, (api, { comments }) => {
        if (comments.length === 0) throw new Error("The pull request has no unresolved comments.");
        return api.pulls.sendComments.mutate({
          threadId,
          ids: chosen.length > 0 ? chosen : comments.map(({ id }) => id),
        });
      }),
    );

  pr.command("ready <id>")
    .description("mark a draft as ready for review")
    .action((threadId: string, _, command: Command) =>
      thenShow(command, threadId, (api) => api.pulls.markReady.mutate({ threadId })),
    );

  withMethods(pr.command("merge <id>"))
    .description("merge it once its checks have passed")
    .option("--cancel", "stop waiting to merge it")
    .action((threadId: string, flags: MethodFlags & { cancel?: boolean }, command: Command) =>
      thenShow(command, threadId, (api, { commit }) =>
        flags.cancel
          ? api.pulls.cancelMerge.mutate({ threadId })
          : api.pulls.merge.mutate({ threadId, commit, method: methodOf(flags) }),
      ),
    );
}

async function requirePull(api: Api, threadId: string): Promise<ThreadPull> {
  const pull = await api.pulls.ofThread.query({ threadId });
  if (pull) return pull;
  throw new Error(`This thread has no pull request. Open one with "trestle thread pr open ${threadId}".`);
}

function thenShow(
  command: Command,
  threadId: string,
  step: (api: Api, pull: ThreadPull) => Promise<void>,
): Promise<void> {
  const work = async (api: Api): Promise<ThreadPull> => {
    await step(api, await requirePull(api, threadId));
    return requirePull(api, threadId);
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
