import type { QuestionField, QuestionValue } from "@trestle/protocol/question";
import { createUniqueId, For, type JSX, Match, Switch } from "solid-js";
import { Choice } from "../../ui/choice.tsx";
import { TextField } from "../../ui/text-field.tsx";

interface FieldProps {
  field: QuestionField;
  value: QuestionValue | undefined;
  onChange(value: QuestionValue | undefined): void;
}

export const YES_OR_NO = [
  { id: true, label: "Yes", description: null },
  { id: false, label: "No", description: null },
];

/** One field of a question. A number stays text until the form is sent. */
export function Field(props: FieldProps): JSX.Element {
  const { kind, title, description, choices } = props.field;
  const name = createUniqueId();
  const chosen = (): QuestionValue[] => [props.value ?? []].flat();
  const toggle = (id: string | boolean, checked: boolean): void => {
    const list = choices
      .map((choice) => choice.id)
      .filter((one) => (one === id ? checked : chosen().includes(one)));
    props.onChange(kind === "choices" ? (list.length > 0 ? list : undefined) : id);
  };
  return (
    <Switch>
      <Match when={kind === "choice" || kind === "choices" || kind === "boolean"}>
        <fieldset class="min-w-0">
          <legend class="wrap-anywhere font-medium">{title}</legend>
          <p class="wrap-anywhere mb-1 text-muted-foreground empty:mb-0.5">{description}</p>
          <For each={kind === "boolean" ? YES_OR_NO : choices}>
            {(choice) => (
              <Choice
                type={kind === "choices" ? "checkbox" : "radio"}
                name={name}
                label={choice.label}
                description={choice.description}
                checked={chosen().includes(choice.id)}
                onChange={(checked) => toggle(choice.id, checked)}
              />
            )}
          </For>
        </fieldset>
      </Match>
      <Match when={true}>
        <TextField
          label={title}
          hint={description ?? undefined}
          type={kind === "secret" ? "password" : "text"}
          inputMode={kind === "number" || kind === "integer" ? "decimal" : undefined}
          value={String(props.value ?? "")}
          onChange={(text) => props.onChange(text || undefined)}
        />
      </Match>
    </Switch>
  );
}
