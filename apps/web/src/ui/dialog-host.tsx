import { type Component, createSignal, type JSX, Show } from "solid-js";
import { attempt } from "./toasts.tsx";

const [current, setCurrent] = createSignal<(() => JSX.Element) | null>(null);
let opener: Element | null = null;

export const isDialogOpen = (): boolean => current() !== null;

/** One dialog shows at a time. Each is a module of its own, fetched when it is first opened. */
export function openDialog<Props extends object>(
  load: () => Promise<{ default: Component<Props> }>,
  props: Props,
): void {
  void attempt("Could not open the dialog. Reload the page.", async () => {
    const { default: Content } = await load();
    if (!isDialogOpen()) opener = document.activeElement;
    setCurrent(() => () => <Content {...props} />);
  });
}

export function closeDialog(): void {
  setCurrent(null);
  if (opener instanceof HTMLElement) opener.focus();
}

export function DialogHost(): JSX.Element {
  return (
    <Show when={current()} keyed>
      {(render) => render()}
    </Show>
  );
}
