import { SECRET_MARKER } from "@trestle/protocol/plugin";
import { createUniqueId, For, type JSX, Match, Show, Switch } from "solid-js";
import { Dynamic } from "solid-js/web";
import type { DraftField } from "../../../client/drafts.ts";
import { Button } from "../../../ui/button.tsx";
import { DraftNote } from "../../../ui/draft-note.tsx";
import { ErrorText } from "../../../ui/states.tsx";
import { Toggle } from "../../../ui/toggle.tsx";
import { type Field, toInput } from "./fields.ts";

interface Props {
  field: Field;
  /** What is saved, or null. */
  value: unknown;
  /** What the control holds. Null puts the setting back to "not set". */
  draft: DraftField<unknown>;
  problem: string;
  onSave(): void;
}

export function SettingField(props: Props): JSX.Element {
  const { field, draft } = props;
  const id = createUniqueId();
  const shown = (): unknown => draft.get() ?? toInput(field, null);
  const aria = () =>
    ({ id, "aria-describedby": `${id}-hint`, "aria-invalid": props.problem !== "" }) as const;
  const hasReset = field.kind === "secret" || field.default !== undefined;

  const isSavedSecret = (): boolean => field.kind === "secret" && props.value === SECRET_MARKER;
  const choose = (value: unknown): void => {
    draft.set(value);
    props.onSave();
  };
  const leave = (): void => {
    if (draft.isChanged() && !draft.isLeftOver() && !draft.isOutdated()) props.onSave();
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
              <Toggle {...aria()} checked={shown() === true} onChange={choose} />
            </Match>
            <Match when={field.kind === "choice"}>
              <select
                {...aria()}
                class="field"
                onChange={(event) => choose(field.choices[Number(event.currentTarget.value)] ?? null)}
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
                value={String(shown())}
                onInput={(event: { currentTarget: { value: string } }) =>
                  draft.set(event.currentTarget.value)
                }
                onKeyDown={({ key }: KeyboardEvent) =>
                  key === "Enter" && field.kind !== "list" && props.onSave()
                }
                onBlur={leave}
              />
            </Match>
          </Switch>
          <Show when={hasReset && props.value !== null}>
            <Button
              variant="ghost-muted"
              size="sm"
              class="in-[fieldset:disabled]:hidden"
              aria-label={`${field.kind === "secret" ? "Clear" : "Reset"} ${field.label}`}
              onClick={() => choose(null)}
            >
              {field.kind === "secret" ? "Clear" : "Reset"}
            </Button>
          </Show>
        </div>
        <ErrorText message={props.problem} />
        <DraftNote label={field.label} draft={draft} onSave={props.onSave} />
      </div>
    </div>
  );
}
