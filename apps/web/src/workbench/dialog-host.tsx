import { type Component, createEffect, createSignal, type JSX, Show, untrack } from "solid-js";
import { Dynamic } from "solid-js/web";
import type { Environment } from "../client/environment.ts";
import { environments } from "../client/environments.ts";
import { InEnvironment } from "../client/scope.tsx";
import { CloseDialog } from "../ui/close-dialog.ts";
import { attempt } from "../ui/toasts.tsx";
import { focusedElement, holdKeys } from "../ui/type-ahead.ts";

const [current, setCurrent] = createSignal<{ render: Component; environment?: Environment } | null>(null);
let opener: Element | null = null;

export const isDialogOpen = (): boolean => current() !== null;

/**
 * One dialog shows at a time. Each is a module of its own, fetched when it is first opened. It is about the page's
 * environment, unless it is given another.
 */
export function openDialog<Props extends object>(
  load: () => Promise<{ default: Component<Props> }>,
  props: Props,
  environment?: Environment,
): void {
  void attempt("Could not open the dialog. Reload the page.", () =>
    holdKeys(load(), ({ default: Content }) => {
      if (!isDialogOpen()) opener = focusedElement();
      setCurrent({ render: () => <Content {...props} />, environment });
    }),
  );
}

export function closeDialog(): void {
  setCurrent(null);
  if (opener instanceof HTMLElement) opener.focus();
}

export function DialogHost(props: { pageEnvironment: Environment }): JSX.Element {
  return (
    <Show when={current()} keyed>
      {({ render, environment = untrack(() => props.pageEnvironment) }) => {
        createEffect(() => environments().includes(environment) || closeDialog());
        return (
          <InEnvironment environment={environment}>
            <CloseDialog.Provider value={closeDialog}>
              <Dynamic component={render} />
            </CloseDialog.Provider>
          </InEnvironment>
        );
      }}
    </Show>
  );
}
