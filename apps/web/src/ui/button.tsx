import { type Component, type ComponentProps, type JSX, splitProps } from "solid-js";
import { Dynamic } from "solid-js/web";

export type Icon = Component<{ class?: string }>;

export interface ButtonProps extends ComponentProps<"button"> {
  variant?: "default" | "destructive" | "outline" | "ghost" | "ghost-muted";
  size?: "default" | "sm" | "icon" | "icon-sm";
}

export function Button(props: ButtonProps): JSX.Element {
  const [own, rest] = splitProps(props, ["variant", "size", "class"]);
  return (
    <button
      type="button"
      class={`button ${own.class ?? ""}`}
      data-variant={own.variant ?? "outline"}
      data-size={own.size ?? "default"}
      {...rest}
    />
  );
}

export interface IconButtonProps extends ButtonProps {
  icon: Icon;
  label: string;
}

export function IconButton(props: IconButtonProps): JSX.Element {
  const [own, rest] = splitProps(props, ["icon", "label"]);
  return (
    <Button variant="ghost-muted" size="icon" aria-label={own.label} title={own.label} {...rest}>
      <Dynamic component={own.icon} />
    </Button>
  );
}
