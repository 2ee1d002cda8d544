import { messageOf } from "@trestle/protocol/refusal";
import CircleCheck from "lucide-solid/icons/circle-check";
import CircleAlert from "lucide-solid/icons/circle-exclamation-point";
import Info from "lucide-solid/icons/info";
import TriangleAlert from "lucide-solid/icons/triangle-exclamation-point";
import X from "lucide-solid/icons/x";
import { type Accessor, createSignal, For, type JSX, onCleanup, onMount, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import { Button, type Icon, IconButton } from "./button.tsx";
import { createRegistry } from "./registry.ts";

export type Tone = "info" | "success" | "warning" | "error";

export interface Toast {
  title: string;
  description?: string;
  tone?: Tone;
  action?: { label: string; run(): void };
  /** A `key` chooses while the toast has the focus. */
  choices?: { label: string; key?: string; run(): unknown }[];
  /** For a prompt, which stays for as long as its source lists it. Null if the user cannot dismiss it. */
  onDismiss?: (() => unknown) | null;
}

export const TONES: Record<Tone, { icon: Icon; color: string }> = {
  info: { icon: Info, color: "text-muted-foreground" },
  success: { icon: CircleCheck, color: "text-success" },
  warning: { icon: TriangleAlert, color: "text-warning" },
  error: { icon: CircleAlert, color: "text-destructive" },
};

const MOST_TOASTS = 4;
const MOST_PROMPTS = 2;

const [toasts, setToasts] = createSignal<Toast[]>([]);

const waiting = createRegistry<Toast>();
const prompts = (): Toast[] => waiting.items().slice(0, MOST_PROMPTS);

/** Shows what waits for an answer, a few at a time, while the calling component lives. */
export const registerPrompts: (source: Accessor<Toast[]>) => void = waiting.register;

export function toast(entry: Toast): void {
  const others = (shown: Toast): boolean =>
    shown.title !== entry.title || shown.description !== entry.description;
  setToasts((shown) => [...shown.filter(others), entry].slice(-MOST_TOASTS));
}

/** Runs something that the user asked for, and toasts its failure. Resolves with whether it worked. */
export async function attempt(failureTitle: string, work: () => unknown): Promise<boolean> {
  try {
    await work();
    return true;
  } catch (error) {
    toast({ tone: "error", title: failureTitle, description: messageOf(error) });
    return false;
  }
}

export function Toasts(): JSX.Element {
  return (
    // Kobalte leaves what has this attribute usable while a dialog is open.
    <section
      aria-label="Notifications"
      aria-live="polite"
      data-kb-top-layer
      // Below the toolbars, and below the title bar once they have scrolled away.
      style={{ top: "calc(max(anchor(--above-toasts bottom, 0px), 2.75rem) + 0.25rem)" }}
      // On a phone they scroll, since they would soon reach a request's buttons and the composer.
      class="pointer-events-none fixed top-12 right-0 z-60 flex w-94 max-w-full flex-col gap-2 px-3 max-md:max-h-[33dvh] max-md:overflow-y-auto max-md:pb-3"
    >
      <For each={[...prompts(), ...toasts()]}>{(entry) => <ToastCard entry={entry} />}</For>
    </section>
  );
}

function ToastCard(props: { entry: Toast }): JSX.Element {
  const { title, description, tone = "info", action, choices, onDismiss } = props.entry;
  const dismiss = (): void => void setToasts((shown) => shown.filter((entry) => entry !== props.entry));
  let card: HTMLDivElement | undefined;
  const expiry = setInterval(
    () => {
      if (!card?.matches(":hover, :focus-within")) dismiss();
    },
    tone === "error" || action ? 10_000 : 5000,
  );
  onCleanup(() => clearInterval(expiry));
  onMount(() => card?.scrollIntoView({ block: "nearest" }));
  const onKeyDown = (event: KeyboardEvent): void => {
    const { key, target, ctrlKey, metaKey, altKey } = event;
    // On a button, Enter is that button's.
    if (ctrlKey || metaKey || altKey || (key === "Enter" && target !== card)) return;
    const choice = choices?.find((one) => one.key === key);
    if (choice) event.preventDefault();
    if (!event.repeat) choice?.run();
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: its keys only repeat its buttons
    <div
      ref={card}
      tabIndex={-1}
      onKeyDown={onKeyDown}
      class="popover pointer-events-auto flex items-start gap-2 py-2 pr-2 pl-3"
    >
      <Dynamic component={TONES[tone].icon} class={`mt-1.25 ${TONES[tone].color}`} />
      <div class="wrap-anywhere min-w-0 flex-1 py-0.5">
        <p class="font-medium">{title}</p>
        <p class="max-h-40 overflow-y-auto whitespace-pre-wrap text-muted-foreground">{description}</p>
        <div class="mt-2 flex flex-wrap gap-1.5 empty:hidden">
          <For each={choices}>
            {({ label, key, run }) => (
              <Button
                size="sm"
                consequential
                aria-keyshortcuts={key}
                title={key && `${label} (${key})`}
                onClick={() => run()}
              >
                {label}
              </Button>
            )}
          </For>
        </div>
      </div>
      <Show when={action}>
        <Button
          size="sm"
          consequential
          onClick={() => {
            dismiss();
            action?.run();
          }}
        >
          {action?.label}
        </Button>
      </Show>
      <Show when={onDismiss !== null}>
        <IconButton icon={X} label="Dismiss" size="icon-sm" onClick={onDismiss ?? dismiss} />
      </Show>
    </div>
  );
}
