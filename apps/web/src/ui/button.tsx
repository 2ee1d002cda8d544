import { noteArrival } from "@trestle/design/gestures.ts";
import {
  type Component,
  type ComponentProps,
  createComponent,
  createEffect,
  createMemo,
  createRenderEffect,
  type JSX,
  on,
  splitProps,
} from "solid-js";
import { spread } from "solid-js/web";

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

export interface IconButtonProps extends ButtonProps {
  icon: Icon;
  label: string;
}

const LOOK = ["variant", "size", "class", "consequential"] as const;

// A page has hundreds of these, so the rest of their props is spread as it is, and never merged with others.
function dress(button: HTMLButtonElement, props: ButtonProps, rest: object): HTMLButtonElement {
  spread(button, rest, false, !("children" in rest));
  if (!("consequential" in props)) return button;
  const subject = createMemo(() => props.consequential);
  createRenderEffect(() => button.toggleAttribute("data-consequential", Boolean(subject())));
  createEffect(on(subject, (now) => now && noteArrival(button)));
  return button;
}

export function Button(props: ButtonProps): JSX.Element {
  const button = (
    <button
      type="button"
      class={`button ${props.class ?? ""}`}
      data-variant={props.variant ?? "outline"}
      data-size={props.size ?? "default"}
    />
  );
  return dress(button as HTMLButtonElement, props, splitProps(props, LOOK)[1]);
}

export function IconButton(props: IconButtonProps): JSX.Element {
  const [own, rest] = splitProps(props, [...LOOK, "icon", "label", "title", "aria-label"]);
  const icon = createMemo(() => own.icon);
  const button = (
    <button
      type="button"
      class={`button ${own.class ?? ""}`}
      data-variant={own.variant ?? "ghost-muted"}
      data-size={own.size ?? "icon"}
      aria-label={own["aria-label"] ?? own.label}
      title={own.title ?? own.label}
    >
      {createComponent(icon(), {})}
    </button>
  );
  return dress(button as HTMLButtonElement, props, rest);
}
