import { type JSX, splitProps } from "solid-js";
import { Dynamic } from "solid-js/web";

/** A box that scrolls and may hold no control. It takes the focus itself, or keys could not scroll it in Safari. */
export function ScrollBox(props: JSX.HTMLAttributes<HTMLElement> & { as?: "pre" | "ul" }): JSX.Element {
  const [own, rest] = splitProps(props, ["as"]);
  const tag: string = own.as ?? "div";
  return <Dynamic component={tag} tabIndex={0} {...rest} />;
}
