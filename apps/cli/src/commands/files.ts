import type { TextMatch, TextMatches } from "@trestle/protocol/text-search";
import type { Command } from "commander";
import { ask } from "../invocation.ts";
import { printable } from "../output.ts";

interface GrepFlags {
  regex?: boolean;
  ignoreCase?: boolean;
  path?: string[];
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
      (pattern: string, earlier: string[] = []) => [...earlier, pattern],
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
}
