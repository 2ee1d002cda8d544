import { SECRET_MARKER } from "@trestle/protocol/plugin";
import { createMemo, createSignal, createUniqueId, For, type JSX, Match, Show, Switch } from "solid-js";
import { Dynamic } from "solid-js/web";
import { Button } from "../../ui/button.tsx";
import { ErrorText } from "../../ui/states.tsx";
import { Toggle } from "../../ui/toggle.tsx";
import { type Field, fromText, toText } from "./fields.ts";

interface Props {
  field: Field;
  /** Null stands for "not set", here and in `onChange`. */
  value: unknown;
  problem: string;
  onChange(value: unknown): void;
}

export function SettingField(props: Props): JSX.Element {
  const { field } = props;
  const id = createUniqueId();
  const shown = createMemo(() => props.value ?? field.default);
  const aria = () =>
    ({ id, "aria-describedby": `${id}-hint`, "aria-invalid": props.problem !== "" }) as const;
  const hasReset = field.kind === "secret" || field.default !== undefined;

  /** What is being typed, which a change from elsewhere must not overwrite. */
  const [draft, setDraft] = createSignal<string>();
  const isSavedSecret = (): boolean => field.kind === "secret" && props.value === SECRET_MARKER;
  const commit = (): void => {
    const text = draft();
    if (text === undefined) return;
    if (text !== "" || !isSavedSecret()) props.onChange(fromText(field, text));
    setDraft();
  };
  const placeholder = (): string | undefined => {
    if (isSavedSecret()) return "Saved. Type to replace it.";
    return field.kind === "list" ? "One on each line" : undefined;
  };

  return (
    <div class="grid items-start gap-x-6 gap-y-1 sm:grid-cols-[2fr_3fr]">
      <div class="wrap-anywhere sm:pt-1.5">
        <label for={id} class="font-medium">
          {field.label}
        </label>
        <Show when={field.required && field.default === undefined}>
          <span class="ml-2 text-muted-foreground text-xs">Required</span>
        </Show>
        <p id={`${id}-hint`} class="text-muted-foreground text-xs">
          {field.description}
        </p>
      </div>
      <div class="flex min-w-0 flex-col gap-1">
        <div class="flex min-h-8 items-center justify-between gap-1">
          <Switch>
            <Match when={field.kind === "boolean"}>
              <Toggle {...aria()} checked={shown() === true} onChange={props.onChange} />
            </Match>
            <Match when={field.kind === "choice"}>
              <select
                {...aria()}
                class="field"
                onChange={(event) => props.onChange(field.choices[Number(event.currentTarget.value)] ?? null)}
              >
                <Show when={field.default === undefined || !field.choices.includes(shown())}>
                  <option value={-1} selected={!field.choices.includes(shown())}>
                    Not set
                  </option>
                </Show>
                <For each={field.choices}>
                  {(choice, index) => (
                    <option value={index()} selected={choice === shown()}>
                      {String(choice)}
                    </option>
                  )}
                </For>
              </select>
            </Match>
            <Match when>
              <Dynamic
                component={field.kind === "list" ? "textarea" : "input"}
                {...aria()}
                class="field min-w-0"
                type={field.kind === "secret" ? "password" : undefined}
                // A browser ignores "off" on a password, and would fill in one of the user's own.
                autocomplete={field.kind === "secret" ? "new-password" : "off"}
                autocapitalize="off"
                spellcheck={false}
                placeholder={placeholder()}
                value={draft() ?? (isSavedSecret() ? "" : toText(shown()))}
                onInput={(event: { currentTarget: { value: string } }) => setDraft(event.currentTarget.value)}
                onKeyDown={({ key }: KeyboardEvent) => key === "Enter" && field.kind !== "list" && commit()}
                onBlur={commit}
              />
            </Match>
          </Switch>
          <Show when={hasReset && props.value !== null}>
            <Button
              variant="ghost-muted"
              size="sm"
              class="in-[fieldset:disabled]:hidden"
              aria-label={`${field.kind === "secret" ? "Clear" : "Reset"} ${field.label}`}
              onClick={() => props.onChange(null)}
            >
              {field.kind === "secret" ? "Clear" : "Reset"}
            </Button>
          </Show>
        </div>
        <ErrorText message={props.problem} />
      </div>
    </div>
  );
}
