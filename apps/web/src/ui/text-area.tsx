import { type ComponentProps, type JSX, splitProps } from "solid-js";

interface TextAreaProps extends Omit<ComponentProps<"textarea">, "onChange"> {
  label: string;
  onChange(value: string): void;
}

/** Several lines in a form, which Mod+Enter submits. */
export function TextArea(props: TextAreaProps): JSX.Element {
  const [own, rest] = splitProps(props, ["label", "onChange"]);
  return (
    <textarea
      aria-label={own.label}
      class="field block flex-none resize-y"
      rows={4}
      onInput={(event) => own.onChange(event.currentTarget.value)}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || event.shiftKey || !(event.metaKey || event.ctrlKey)) return;
        event.preventDefault();
        event.currentTarget.form?.requestSubmit();
      }}
      {...rest}
    />
  );
}
