import { noteArrival } from "@trestle/design/gestures.ts";
import {
  type Component,
  type ComponentProps,
  createEffect,
  createMemo,
  type JSX,
  on,
  splitProps,
} from "solid-js";
import { Dynamic } from "solid-js/web";

export type Icon = Component<{ class?: string }>;

export interface ButtonProps extends ComponentProps<"button"> {
  variant?: "default" | "destructive" | "outline" | "ghost" | "ghost-muted";
  size?: "default" | "sm" | "icon" | "icon-sm";
  /**
   * It approves, stops, lands or deletes, so it takes no click that was aimed at something else. If what it acts on can
   * change while it stays, give that thing's name.
   */
  consequential?: boolean | string;
}

export function Button(props: ButtonProps): JSX.Element {
  const [own, rest] = splitProps(props, ["variant", "size", "class", "consequential"]);
  const subject = createMemo(() => own.consequential);
  const button = (
    <button
      type="button"
      class={`button ${own.class ?? ""}`}
      data-variant={own.variant ?? "outline"}
      data-size={own.size ?? "default"}
      data-consequential={subject() ? "" : undefined}
      {...rest}
    />
  ) as HTMLButtonElement;
  createEffect(on(subject, (now) => now && noteArrival(button)));
  return button;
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
