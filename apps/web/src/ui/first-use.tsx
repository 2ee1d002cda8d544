import { type Component, createSignal, type JSX, Show } from "solid-js";
import { spread } from "solid-js/web";

/** Solid's own handlers run from the document, so one that is attached meanwhile still gets the same event. */
const USES = ["pointerdown", "keydown", "click"];

/**
 * Shows a button, and builds its popup only when it is first used, since a page has dozens that never are. The popup's
 * trigger takes the component that `children` is given as its `as`.
 */
export function BuiltOnFirstUse(props: {
  button: JSX.Element;
  children(asButton: Component): JSX.Element;
}): JSX.Element {
  const button = props.button as HTMLButtonElement;
  const [isUsed, setUsed] = createSignal(false);
  for (const type of USES) button.addEventListener(type, () => setUsed(true), { once: true });
  const asButton: Component = (given) => void spread(button, given, false, true);
  return [button, <Show when={isUsed()}>{props.children(asButton)}</Show>];
}
