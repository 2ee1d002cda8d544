import { Dialog as Primitive } from "@kobalte/core/dialog";
import { messageOf } from "@trestle/protocol/refusal";
import X from "lucide-solid/icons/x";
import { createSignal, type JSX, onCleanup, type ParentProps, Show, useContext } from "solid-js";
import { Button, IconButton } from "./button.tsx";
import { CloseDialog } from "./close-dialog.ts";
import { ErrorText, Spinner } from "./states.tsx";
import { toast } from "./toasts.tsx";

/** The bare modal surface. Focus starts on the element marked `autofocus`. */
export function Modal(props: ParentProps<{ label: string; class?: string; region?: string }>): JSX.Element {
  const close = useContext(CloseDialog);
  let content: HTMLDivElement | undefined;
  const focusFirst = (event: Event): void => {
    event.preventDefault();
    const target = content?.querySelector<HTMLElement>("[autofocus]") ?? content;
    target?.focus();
    // A dialog beneath this one traps the focus until this round of effects is over.
    queueMicrotask(() => content?.contains(document.activeElement) || target?.focus());
  };
  // Focus that enters a frame names no target, and the trap would take that for an escape and undo it.
  const allowIntoFrame = (event: FocusEvent): void => {
    if (!event.relatedTarget && content?.querySelector("iframe")) event.stopPropagation();
  };
  return (
    <Primitive open onOpenChange={close} preventScroll={false}>
      <Primitive.Portal>
        <Primitive.Overlay
          class="fixed inset-0 z-50 bg-scrim"
          onMouseDown={(event) => event.preventDefault()}
          // Not for the second half of the double click that opened it.
          onClick={(event) => event.detail < 2 && close()}
        />
        <Primitive.Content
          ref={content}
          aria-label={props.label}
          data-t3-region={props.region}
          class={`popover fixed inset-x-3 top-[min(14dvh,8rem)] mx-auto flex max-h-[76dvh] flex-col overflow-hidden rounded-xl ${props.class ?? "max-w-md"}`}
          on:focusout={allowIntoFrame}
          onPointerDownOutside={(event) => event.preventDefault()}
          onOpenAutoFocus={focusFirst}
          // The host gives focus back, before whatever the dialog set off can take it.
          onCloseAutoFocus={(event) => event.preventDefault()}
        >
          {props.children}
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive>
  );
}

interface DialogProps extends ParentProps {
  title: string;
  class?: string;
}

export function Dialog(props: DialogProps): JSX.Element {
  const close = useContext(CloseDialog);
  return (
    <Modal label={props.title} class={props.class}>
      <header class="flex items-start gap-2 pt-3 pr-3 pb-1 pl-4">
        <h2 class="wrap-anywhere min-w-0 flex-1 pt-0.75 font-semibold text-base">{props.title}</h2>
        <IconButton icon={X} label="Close" onClick={close} />
      </header>
      {props.children}
    </Modal>
  );
}

interface FormDialogProps extends DialogProps {
  submitLabel: string;
  /** For a dialog whose other controls take effect at once, so that there is nothing to cancel. */
  cancelLabel?: string;
  destructive?: boolean;
  disabled?: boolean;
  /** For a dialog with nothing to type, so that Enter confirms it. */
  focusSubmit?: boolean;
  /** What is typed in it. Submitting or Cancel discards that, and any other way out keeps it. */
  drafts?: { discard(): void };
  /** The dialog closes when this resolves. If it rejects, the dialog shows why and keeps what was typed. */
  onSubmit(): Promise<unknown>;
}

export function FormDialog(props: FormDialogProps): JSX.Element {
  const close = useContext(CloseDialog);
  const [working, setWorking] = createSignal(false);
  const [error, setError] = createSignal<string>();
  // The user may leave while it works, and another dialog may be open by the end.
  let isShown = true;
  onCleanup(() => {
    isShown = false;
  });
  const finish = (): void => {
    props.drafts?.discard();
    if (isShown) close();
  };
  const fail = (failure: unknown): void => {
    if (isShown) setError(messageOf(failure));
    else toast({ tone: "error", title: "That did not work", description: messageOf(failure) });
  };
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    if (working()) return;
    setWorking(true);
    props
      .onSubmit()
      .then(finish, fail)
      .finally(() => setWorking(false));
  };
  return (
    <Dialog title={props.title} class={props.class}>
      <form class="flex min-h-0 flex-col" onSubmit={submit} onInput={() => setError()}>
        <div class="flex min-h-0 flex-col gap-3 overflow-y-auto px-4 py-2">
          {props.children}
          <ErrorText message={error()} />
        </div>
        <footer class="flex justify-end gap-2 px-4 pt-2 pb-4">
          <Button onClick={finish}>{props.cancelLabel ?? "Cancel"}</Button>
          <Button
            type="submit"
            consequential
            variant={props.destructive ? "destructive" : "default"}
            disabled={props.disabled}
            autofocus={props.focusSubmit}
          >
            <Show when={working()}>
              <Spinner />
            </Show>
            {props.submitLabel}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}
