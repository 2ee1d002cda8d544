import { type ComponentProps, type JSX, splitProps } from "solid-js";

interface ToggleProps extends Omit<ComponentProps<"button">, "onChange"> {
  checked: boolean;
  onChange(checked: boolean): void;
}

/** A switch. It shows `checked` and nothing else, so a change that is refused never appears to have been made. */
export function Toggle(props: ToggleProps): JSX.Element {
  const [own, rest] = splitProps(props, ["checked", "onChange"]);
  return (
    <button
      type="button"
      role="switch"
      class="switch"
      aria-checked={own.checked}
      onClick={() => own.onChange(!own.checked)}
      {...rest}
    />
  );
}
