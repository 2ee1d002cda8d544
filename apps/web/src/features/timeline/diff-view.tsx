import type { FileDiff } from "@trestle/protocol/transcript";
import { For, type JSX, Show } from "solid-js";
import { DiffStat } from "../../ui/diff-stat.tsx";
import { count } from "../../ui/format.ts";
import { ScrollBox } from "../../ui/scroll-box.tsx";
import { FileLink } from "../files/open-file.tsx";
import { Highlighted } from "./code.tsx";
import { linesOf, numberOf } from "./diff-rows.ts";

export const TINTS: Record<string, string> = { "+": "bg-success/12", "-": "bg-destructive/12" };

export function DiffView(props: { diff: FileDiff }): JSX.Element {
  const language = (): string => props.diff.path.replace(/.*\./, "");
  return (
    <figure class="bg-code font-mono text-code-foreground text-xs leading-5">
      <figcaption class="flex items-center justify-between gap-3 border-b px-3 py-1.5">
        <span class="wrap-anywhere">
          <FileLink path={props.diff.path} line={props.diff.hunks[0]?.newStart}>
            {props.diff.path}
          </FileLink>
          <Show when={props.diff.created}>
            <span class="text-muted-foreground"> (new)</span>
          </Show>
        </span>
        <DiffStat diffs={[props.diff]} />
      </figcaption>
      <ScrollBox class="max-h-96 divide-y divide-dashed overflow-y-auto">
        <For each={props.diff.hunks}>
          {(hunk) => (
            <div class="py-1">
              <For each={linesOf(hunk).map((line) => ({ ...line, number: numberOf(line) }))}>
                {({ sign, number, text }) => (
                  <div class={`flex pr-3 ${TINTS[sign] ?? ""}`}>
                    <span class="w-10 flex-none select-none text-right text-muted-foreground">{number}</span>
                    <span class="w-6 flex-none select-none text-center text-muted-foreground">{sign}</span>
                    <span class="wrap-anywhere min-w-0 whitespace-pre-wrap">
                      <Highlighted code={text} language={language()} />
                    </span>
                  </div>
                )}
              </For>
            </div>
          )}
        </For>
        <Show when={props.diff.omittedLines}>
          <p class="px-3 py-1.5 font-sans text-warning-foreground">
            {count(props.diff.omittedLines, "more line")} of this change cannot be shown here.
          </p>
        </Show>
      </ScrollBox>
    </figure>
  );
}
