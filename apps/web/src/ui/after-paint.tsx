import { createSignal, type JSX, onCleanup, Show } from "solid-js";

/** For what shows only on hover, and so need not hold up the frame that shows the rest. */
export function AfterPaint(props: { children: JSX.Element }): JSX.Element {
  const [isPainted, setPainted] = createSignal(false);
  const frame = requestAnimationFrame(() => requestAnimationFrame(() => setPainted(true)));
  onCleanup(() => cancelAnimationFrame(frame));
  return <Show when={isPainted()}>{props.children}</Show>;
}
