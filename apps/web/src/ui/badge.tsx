import type { JSX, ParentProps } from "solid-js";

export function Badge(
  props: ParentProps<{ variant?: "success" | "warning" | "error" | "info" }>,
): JSX.Element {
  return (
    <span class="badge" data-variant={props.variant}>
      {props.children}
    </span>
  );
}
