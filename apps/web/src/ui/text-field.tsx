import { type ComponentProps, createUniqueId, type JSX, Show, splitProps } from "solid-js";
import { Dynamic } from "solid-js/web";

type FieldProps<Tag extends "input" | "textarea"> = Omit<ComponentProps<Tag>, "onChange"> & {
  label: string;
  hint?: string;
  onChange?(value: string): void;
};

export const TextField = (props: FieldProps<"input">): JSX.Element => labelled("input", props);

export const TextArea = (props: FieldProps<"textarea">): JSX.Element => labelled("textarea", props);

function labelled(tag: string, props: FieldProps<"input"> | FieldProps<"textarea">): JSX.Element {
  const [own, rest] = splitProps(props, ["label", "hint", "onChange", "class"]);
  const id = createUniqueId();
  return (
    <div class="flex flex-col gap-1">
      <label for={id} class="font-medium">
        {own.label}
      </label>
      <Dynamic
        component={tag}
        id={id}
        class={`field ${tag === "textarea" ? "field-sizing-content resize-none" : ""} ${own.class ?? ""}`}
        autocomplete="off"
        autocapitalize="off"
        aria-describedby={own.hint && `${id}-hint`}
        onInput={(event: { currentTarget: { value: string } }) => own.onChange?.(event.currentTarget.value)}
        {...rest}
      />
      <Show when={own.hint}>
        <p id={`${id}-hint`} class="text-muted-foreground text-xs">
          {own.hint}
        </p>
      </Show>
    </div>
  );
}
