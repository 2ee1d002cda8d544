import Keyboard from "lucide-solid/icons/keyboard";
import Plus from "lucide-solid/icons/plus";
import RotateCcw from "lucide-solid/icons/rotate-ccw";
import TriangleAlert from "lucide-solid/icons/triangle-exclamation-point";
import X from "lucide-solid/icons/x";
import { createMemo, createSignal, For, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button, IconButton } from "../../ui/button.tsx";
import { EmptyState, ErrorText } from "../../ui/states.tsx";
import { attempt } from "../../ui/toasts.tsx";
import { type Binding, bindings, customRules, keybindingsFile } from "../../workbench/bindings.ts";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { chordLabel } from "../../workbench/keybindings.ts";
import { Row, RowList, SectionLayout } from "../../workbench/section-layout.tsx";
import { conflictsWith, type RuleChange, removalOf } from "./binding-edits.ts";
import { commandCatalog } from "./catalog.ts";

const keysOf = (id: string): Binding[] => bindings().filter(({ command }) => command === id);

export default function KeybindingsSection(): JSX.Element {
  const [query, setQuery] = createSignal("");
  const catalog = createMemo(commandCatalog);
  const titleOf = (id: string): string => catalog().get(id) ?? id;
  const shown = createMemo(() =>
    [...catalog().keys()]
      .filter((id) => {
        const text = [id, titleOf(id), ...keysOf(id).map(({ key, chord }) => `${key} ${chordLabel(chord)}`)];
        return text.join(" ").toLowerCase().includes(query().trim().toLowerCase());
      })
      .sort((a, b) => titleOf(a).localeCompare(titleOf(b))),
  );
  return (
    <SectionLayout
      title="Keybindings"
      description="Click a key to change it. Every browser that opens this environment uses the same keys."
    >
      <For each={keybindingsFile()?.problems}>{(problem) => <ErrorText message={problem} />}</For>
      <input
        type="search"
        class="field"
        aria-label="Search commands and keys"
        placeholder="Search commands and keys…"
        onInput={(event) => setQuery(event.currentTarget.value)}
      />
      <Show
        when={shown().length > 0}
        fallback={<EmptyState icon={Keyboard} title="No command matches" description="Try fewer letters." />}
      >
        <RowList label="Commands">
          <For each={shown()}>{(id) => <CommandRow id={id} titleOf={titleOf} />}</For>
        </RowList>
      </Show>
      <Show when={keybindingsFile()}>
        {(file) => (
          <p class="wrap-anywhere text-muted-foreground text-xs">
            Your changes are in <code class="font-mono">{file().path}</code>. Edits to that file apply as you
            save it.
          </p>
        )}
      </Show>
    </SectionLayout>
  );
}

function CommandRow(props: { id: string; titleOf(id: string): string }): JSX.Element {
  const environment = useEnvironment();
  const { api } = environment;
  const title = (): string => props.titleOf(props.id);
  const ownRules = createMemo(() =>
    customRules().filter(({ command }) => command.replace(/^-/, "") === props.id),
  );
  const change = (edit: RuleChange): void =>
    void attempt("Could not change the key", () => api.keybindings.change.mutate(edit));
  const record = (replacing?: Binding): void =>
    openDialog(
      () => import("./record-dialog.tsx"),
      { command: props.id, titleOf: props.titleOf, replacing },
      environment,
    );
  const conflicts = (): string[] =>
    keysOf(props.id).flatMap((binding) =>
      conflictsWith(binding).map((other) => {
        const wins = bindings().indexOf(binding) > bindings().indexOf(other);
        const outcome = wins ? "This command wins." : "That command wins.";
        return `${chordLabel(binding.chord)} is also the key of “${props.titleOf(other.command)}”. ${outcome}`;
      }),
    );
  return (
    <Row
      title={title()}
      badges={ownRules().length > 0 && <Badge variant="info">Changed</Badge>}
      subtitle={
        title() === props.id ? (
          "Not available here: check the id, or turn its plugin on."
        ) : (
          <span class="font-mono">{props.id}</span>
        )
      }
      actions={
        <div class="flex max-w-3/5 flex-wrap items-center justify-end gap-1">
          <For each={keysOf(props.id)}>
            {(binding) => (
              <span class="flex min-w-0 items-center">
                <Button
                  size="sm"
                  class="min-w-0 shrink"
                  title="Change this key"
                  onClick={() => record(binding)}
                >
                  {chordLabel(binding.chord)}
                  <Show when={binding.when}>
                    <span class="truncate font-normal text-muted-foreground">when {binding.when}</span>
                  </Show>
                </Button>
                <IconButton
                  icon={X}
                  size="icon-sm"
                  label={`Remove ${chordLabel(binding.chord)}`}
                  consequential
                  onClick={() => change(removalOf(binding))}
                />
              </span>
            )}
          </For>
          <Show when={ownRules().length > 0}>
            <IconButton
              icon={RotateCcw}
              size="icon-sm"
              label="Reset to the default"
              onClick={() => change({ remove: ownRules(), add: [] })}
            />
          </Show>
          <IconButton icon={Plus} size="icon-sm" label="Add a key" onClick={() => record()} />
        </div>
      }
    >
      <For each={conflicts()}>
        {(text) => (
          <p class="flex gap-1.5 text-warning-foreground text-xs">
            <TriangleAlert class="mt-px" />
            {text}
          </p>
        )}
      </For>
    </Row>
  );
}
