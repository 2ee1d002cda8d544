import type { JSX } from "solid-js";

interface ChoiceProps {
  label: JSX.Element;
  description?: JSX.Element;
  /** With a group's name it is a radio button, unless `type` says otherwise. */
  name?: string;
  type?: "checkbox" | "radio";
  checked: boolean;
  onChange(checked: boolean): void;
}

/** A checkbox or a radio button, in a row that takes the click as a whole. */
export function Choice(props: ChoiceProps): JSX.Element {
  return (
    <label class="-mx-1.5 flex items-start gap-2 rounded-md px-1.5 py-1 pointer-coarse:py-2 hover:bg-muted">
      <input
        type={props.type ?? (props.name ? "radio" : "checkbox")}
        name={props.name}
        class="mt-0.75 size-3.5 flex-none accent-primary"
        checked={props.checked}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />
      <span class="wrap-anywhere min-w-0 flex-1">
        {props.label}
        <span class="block whitespace-pre-wrap text-muted-foreground text-xs">{props.description}</span>
      </span>
    </label>
  );
}
