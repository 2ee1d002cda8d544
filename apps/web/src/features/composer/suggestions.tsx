import type { SavedPrompt } from "@trestle/protocol/conversation";
import { formatMention } from "@trestle/protocol/mentions";
import type { SlashCommand } from "@trestle/protocol/provider";
import { type Accessor, createEffect, createMemo, createSignal, type JSX, onCleanup, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { createListCursor, OptionList } from "../../ui/option-list.tsx";
import { influence } from "../../workbench/parts.tsx";

const LONGEST_QUERY = 200;
const MOST_MENTIONS = 50;

interface Suggestion {
  insert: string;
  label: string;
  detail: string;
}

interface Trigger {
  sign: string;
  query: string;
  start: number;
}

interface Source {
  text: Accessor<string>;
  caret: Accessor<number>;
  commands: Accessor<SlashCommand[]>;
  projectId: Accessor<string | undefined>;
  searchFiles(query: string): Promise<string[]>;
  replace(start: number, end: number, text: string): void;
}

export interface Suggestions {
  fieldProps: JSX.AriaAttributes;
  /** Returns whether the key was used. */
  onKeyDown(event: KeyboardEvent): boolean;
  list: JSX.Element;
}

/** A slash counts at the start of the message only, and an at sign or a hash at the start of any word. */
function findTrigger(text: string, caret: number): Trigger | null {
  const word = /\S*$/.exec(text.slice(Math.max(0, caret - LONGEST_QUERY), caret))?.[0] ?? "";
  const [sign, start] = [word.charAt(0), caret - word.length];
  return sign === "@" || sign === "#" || (sign === "/" && start === 0)
    ? { sign, query: word.slice(1), start }
    : null;
}

export function createSuggestions(source: Source): Suggestions {
  const [dismissedAt, setDismissedAt] = createSignal<number>();
  const typed = createMemo(() => findTrigger(source.text(), source.caret()), null, {
    equals: (a, b) => a?.sign === b?.sign && a?.query === b?.query && a?.start === b?.start,
  });
  createEffect(() => typed() === null && setDismissedAt());
  const trigger = (): Trigger | null => (typed()?.start === dismissedAt() ? null : typed());

  const [files, setFiles] = createSignal<string[]>([]);
  createEffect(() => {
    const current = trigger();
    if (current?.sign !== "@") return void setFiles([]);
    let wanted = true;
    onCleanup(() => {
      wanted = false;
    });
    // Without suggestions, a path can still be typed in full.
    source.searchFiles(current.query).then(
      (found) => wanted && setFiles(found),
      () => {},
    );
  });

  const environment = useEnvironment();
  const { api, plugins } = environment;
  const [saved, setSaved] = createSignal<SavedPrompt[]>([]);
  const isAtSlash = createMemo(() => typed()?.sign === "/");
  createEffect(() => isAtSlash() && api.prompts.list.query().then(setSaved, () => {}));

  const items = createMemo((): Suggestion[] => {
    const current = trigger();
    if (!current) return [];
    const query = current.query.toLowerCase();
    if (current.sign !== "/") {
      const isTyped = (label: string): boolean => [query, current.sign + query].includes(label.toLowerCase());
      const mentions = (influence()?.mentions(environment) ?? [])
        .filter(
          ({ sign, projectId }) =>
            sign === current.sign && (projectId ?? source.projectId()) === source.projectId(),
        )
        .filter(({ label, description }) => `${label} ${description}`.toLowerCase().includes(query))
        .sort((a, b) => Number(isTyped(b.label)) - Number(isTyped(a.label)))
        .slice(0, MOST_MENTIONS)
        .map(({ label, description: detail, insert }) => ({ label, detail, insert }));
      return [...files().map(fileSuggestion), ...mentions];
    }
    const prompts = saved().map(({ name, text }) => ({
      name,
      insert: text,
      label: `/${name}`,
      detail: `Saved: ${text.slice(0, 200)}`,
    }));
    const ofPlugins = plugins
      .rows()
      .flatMap(({ name, ui }) =>
        (ui?.slashCommands ?? []).map((each) => ({ ...each, description: `${name}: ${each.description}` })),
      );
    const ofAgent = source.commands().filter(({ name }) => ofPlugins.every((each) => each.name !== name));
    const commands = [...ofPlugins, ...ofAgent].map(({ name, description, hint }) => ({
      name,
      insert: `/${name}`,
      label: hint ? `/${name} ‹${hint}›` : `/${name}`,
      detail: description,
    }));
    return [...prompts, ...commands]
      .filter(({ name }) => name.toLowerCase().includes(query))
      .sort((a, b) => Number(b.name === current.query) - Number(a.name === current.query));
  });
  const cursor = createListCursor(items, typed, ({ insert }) =>
    source.replace(typed()?.start ?? 0, source.caret(), `${insert} `),
  );

  const onKeyDown = (event: KeyboardEvent): boolean => {
    const item = items()[cursor.index()];
    if (!item) return false;
    if (event.key === "Escape") setDismissedAt(typed()?.start);
    else if (event.key === "Tab" && !event.shiftKey) cursor.choose(item);
    else return cursor.onKeyDown(event);
    event.preventDefault();
    return true;
  };

  const list = (
    <Show when={items().length > 0}>
      <OptionList cursor={cursor} label="Suggestions" whenEmpty="" class="max-h-56">
        {({ label, detail }) => (
          <>
            <span class="max-w-full flex-none truncate">{label}</span>
            <span class="truncate text-muted-foreground text-xs">{detail}</span>
          </>
        )}
      </OptionList>
    </Show>
  );
  return { fieldProps: cursor.fieldProps, onKeyDown, list };
}

function fileSuggestion(path: string): Suggestion {
  const cut = path.lastIndexOf("/");
  return { insert: formatMention(path), label: path.slice(cut + 1), detail: path.slice(0, Math.max(cut, 0)) };
}
