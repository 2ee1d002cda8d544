import { type ComponentProps, createUniqueId, type JSX, Show, splitProps } from "solid-js";

interface TextFieldProps extends Omit<ComponentProps<"input">, "onChange"> {
  label: string;
  hint?: string;
  onChange?(value: string): void;
}

export function TextField(props: TextFieldProps): JSX.Element {
  const [own, rest] = splitProps(props, ["label", "hint", "onChange", "class"]);
  const id = createUniqueId();
  return (
    <div class="flex flex-col gap-1">
      <label for={id} class="font-medium">
        {own.label}
      </label>
      <input
        id={id}
        class={`field ${own.class ?? ""}`}
        autocomplete="off"
        autocapitalize="off"
        aria-describedby={own.hint && `${id}-hint`}
        onInput={(event) => own.onChange?.(event.currentTarget.value)}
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
