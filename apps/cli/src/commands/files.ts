import type { TextMatch, TextMatches } from "@trestle/protocol/text-search";
import { type Command, InvalidArgumentError } from "commander";
import { ask, collect } from "../invocation.ts";
import { printable } from "../output.ts";

interface GrepFlags {
  regex?: boolean;
  ignoreCase?: boolean;
  path?: string[];
}

function parsePort(text: string): number {
  const port = /^\d+$/.test(text) ? Number(text) : 0;
  if (port < 1 || port > 65_535) throw new InvalidArgumentError("Give a number from 1 to 65535.");
  return port;
}

export function addFileCommands(thread: Command): void {
  thread
    .command("grep <id> <text>")
    .description("search the text of a thread's files, but for those that git ignores")
    .option("--regex", "read the text as a regular expression")
    .option("-i, --ignore-case", "match capitals and small letters alike")
    .option(
      "--path <pattern>",
      "only this folder or pattern, or with ! before it all but that; repeat it for more",
      collect,
    )
    .action((threadId: string, text: string, { path: paths, ...flags }: GrepFlags, command: Command) =>
      ask(
        command,
        (api) =>
          new Promise<TextMatch[]>((resolve, onError) => {
            const all: TextMatch[] = [];
            const onData = ({ matches, end }: TextMatches): void => {
              all.push(...matches);
              if (end === "cut") console.error(`These are only the first ${all.length} matches.`);
              if (end) resolve(all);
            };
            api.files.grep.subscribe({ threadId, text, paths, ...flags }, { onData, onError });
          }),
        (all) =>
          printable(all.map((match) => `${match.path}:${match.line}:${match.text}`).join("\n")) ||
          "No match.",
      ),
    );

  thread
    .command("preview <id>")
    .description("print a link that opens the thread's server in a browser, once")
    .option(
      "--port <number>",
      "the port that the server listens on (default: the thread's TRESTLE_PORT)",
      parsePort,
    )
    .action((threadId: string, flags: { port?: number }, command: Command) =>
      ask(
        command,
        async (api, target) => {
          const port = await api.preview.choose.mutate({ threadId, port: flags.port });
          const seenAs = target.paths ? (await api.environment.status.query()).url : target.url;
          return { url: await api.preview.link.query({ threadId, port, seenAs }) };
        },
        ({ url }) => url,
      ),
    );
}
