import { literalPattern } from "@trestle/protocol/literal-pattern";
import { messageOf } from "@trestle/protocol/refusal";
import type { TextMatch, TextMatches } from "@trestle/protocol/text-search";
import CaseSensitive from "lucide-solid/icons/case-sensitive";
import Regex from "lucide-solid/icons/regex";
import { createEffect, createMemo, createSignal, type JSX, on, onCleanup, Show } from "solid-js";
import { createStore } from "solid-js/store";
import { Virtualizer } from "virtua/solid";
import { useEnvironment } from "../../client/context.ts";
import { moveBetweenRows } from "../../ui/arrow-keys.ts";
import { Button, IconButton } from "../../ui/button.tsx";
import { count } from "../../ui/format.ts";
import { ErrorText } from "../../ui/states.tsx";
import { focusPanelTab } from "../../workbench/panel-registry.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { searchAsked, setSearchAsked } from "../files/find-file.ts";
import { showFile } from "../files/open-file.tsx";

const PAUSE_MS = 200;
const LEAD_CHARACTERS = 16;
const FIELD = "flex items-center rounded-md border border-input pr-0.5 pl-2 has-[input:focus]:border-ring/70";
const INPUT = "h-7 w-0 flex-1 outline-none pointer-coarse:text-[16px]";
const PRESSED = "aria-pressed:bg-info/12 aria-pressed:text-info-foreground";

// It outlasts the panel, so that the same search can be made in another thread.
const [query, setQuery] = createStore({ text: "", regex: false, matchCase: false, paths: "" });

let focusedAt = 0;

/** Searches again when `revision` changes. */
export function TextSearch(props: { revision: number }): JSX.Element {
  const { api } = useEnvironment();
  const threadId = useThread().thread.id;
  let field!: HTMLInputElement;
  let results!: HTMLDivElement;
  let stop = (): void => {};
  const [matches, setMatches] = createSignal<TextMatch[]>([]);
  const [end, setEnd] = createSignal<TextMatches["end"] | "stopped">();
  const [problem, setProblem] = createSignal<string>();

  const clear = (): void => void [setMatches([]), setEnd(), setProblem()];
  const search = (): void => {
    stop();
    clear();
    const { text, regex, matchCase } = query;
    if (text === "") return;
    const paths = query.paths.split(/,(?![^{]*\})/).flatMap((path) => path.trim() || []);
    const start = (): void => {
      stop = api.files.grep.subscribe(
        { threadId, text, regex, ignoreCase: !matchCase, paths },
        {
          // It begins anew after the connection has dropped.
          onStarted: clear,
          onData: (more) => void [setMatches([...matches(), ...more.matches]), setEnd(more.end)],
          onError: (error) => setProblem(messageOf(error)),
        },
      ).unsubscribe;
    };
    const timer = setTimeout(start, PAUSE_MS);
    stop = () => clearTimeout(timer);
  };
  createEffect(on(() => [{ ...query }, props.revision], search));
  createEffect(() => {
    // Not when the panel only comes back into view.
    if (searchAsked() <= focusedAt) return;
    focusedAt = searchAsked();
    // In a narrow panel it is hidden until the open file has made way.
    queueMicrotask(() => [field.focus(), field.select()]);
  });
  onCleanup(() => stop());

  // A file's name is a row of its own, above its matches.
  const rows = createMemo(() =>
    matches().flatMap((match, index, all) =>
      match.path === all[index - 1]?.path ? match : [match.path, match],
    ),
  );
  const status = (): string => {
    const amount = matches().length;
    const found = `${count(amount, "line")} in ${count(rows().length - amount, "file")}`;
    if (end() === "complete")
      return amount > 0 ? found : "No match. Files that git ignores are not searched.";
    if (end() === "cut") return `The first ${found}`;
    return end() === "stopped" ? `Stopped at ${found}` : "Searching…";
  };
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    if (key === "Enter") search();
    if (key === "ArrowDown") results.querySelector("button")?.focus();
    if (key !== "Escape") return;
    setSearchAsked(0);
    focusPanelTab();
  };
  return (
    <search aria-label="Search in files" class="flex min-w-0 flex-1 flex-col">
      <div class="flex flex-none flex-col gap-1.5 p-2">
        <div class={FIELD}>
          <input
            ref={field}
            aria-label="Text to search for"
            placeholder="Search in files"
            maxLength={500}
            spellcheck={false}
            autocapitalize="off"
            class={INPUT}
            value={query.text}
            onInput={() => setQuery({ text: field.value })}
            onKeyDown={onKeyDown}
          />
          <IconButton
            icon={CaseSensitive}
            label="Match case"
            size="icon-sm"
            class={PRESSED}
            aria-pressed={query.matchCase}
            onClick={() => setQuery({ matchCase: !query.matchCase })}
          />
          <IconButton
            icon={Regex}
            label="Regular expression"
            size="icon-sm"
            class={PRESSED}
            aria-pressed={query.regex}
            onClick={() => setQuery({ regex: !query.regex })}
          />
        </div>
        <div class={FIELD}>
          <input
            aria-label="Paths to search"
            placeholder="Paths: src, *.ts, !*.test.ts"
            spellcheck={false}
            autocapitalize="off"
            class={INPUT}
            value={query.paths}
            onInput={({ currentTarget }) => setQuery({ paths: currentTarget.value })}
            onKeyDown={onKeyDown}
          />
        </div>
        <Show when={query.text && !problem()} fallback={<ErrorText message={problem()} />}>
          <div class="flex min-h-6 items-center justify-between pl-1 text-muted-foreground text-xs">
            <p role="status">{status()}</p>
            <Show when={!end()}>
              <Button size="sm" variant="ghost-muted" onClick={() => [stop(), setEnd("stopped")]}>
                Cancel
              </Button>
            </Show>
          </div>
        </Show>
      </div>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: its keys only move between its buttons */}
      <div ref={results} class="min-h-0 flex-1 overflow-y-auto px-1 pb-1" onKeyDown={moveBetweenRows}>
        <Virtualizer data={rows()}>
          {(row) =>
            typeof row === "string" ? (
              <h3 class="truncate px-2 pt-2 pb-0.5 text-left font-medium text-xs" dir="rtl" title={row}>
                <bdi dir="ltr">{row}</bdi>
              </h3>
            ) : (
              <button
                type="button"
                data-row
                class="flex h-6 w-full items-center gap-2 rounded-md px-2 text-left font-mono text-xs pointer-coarse:h-9 hover:bg-muted"
                title={`${row.path}:${row.line}`}
                onClick={() => showFile(threadId, row.path, row.line)}
              >
                <span class="min-w-6 flex-none text-right text-muted-foreground">{row.line}</span>
                <span class="truncate">{marked(row.text.trim())}</span>
              </button>
            )
          }
        </Virtualizer>
      </div>
    </search>
  );
}

/** A regular expression is not marked, since running it here could freeze the page. */
function marked(line: string): JSX.Element {
  const literal = literalPattern(query.text.trim());
  const found = !query.regex && new RegExp(literal, query.matchCase ? "u" : "iu").exec(line);
  if (!found) return line;
  const before = line.slice(0, found.index);
  return [
    before.length > LEAD_CHARACTERS ? `…${before.slice(-LEAD_CHARACTERS)}` : before,
    <mark class="rounded-xs bg-warning/30 text-inherit">{found[0]}</mark>,
    line.slice(found.index + found[0].length),
  ];
}
