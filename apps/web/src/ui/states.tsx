import CircleAlert from "lucide-solid/icons/circle-exclamation-point";
import LoaderCircle from "lucide-solid/icons/loader-circle";
import { type JSX, onCleanup, type ParentProps, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import type { Icon } from "./button.tsx";

const TURN_MS = 1000;
const REMINDER_MS = 6000;

/**
 * Any motion costs a browser with no GPU a tenth of a core. So after ten turns, a spinner turns only now and then. All of them
 * move together, and twenty cost as much as one. Browsers turn a span off the main thread, and an SVG on it.
 */
export function Spinner(props: { class?: string }): JSX.Element {
  let spin: Animation | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  onCleanup(() => clearTimeout(timer));
  const joinOthers = ({ currentTarget }: { currentTarget: HTMLElement }): void => {
    [spin] = currentTarget.getAnimations();
    const now = performance.now();
    if (spin) spin.startTime = now - (now % TURN_MS);
  };
  // On the element, since a listener on the animation itself would keep a page that was left in memory.
  const rest = (): void => {
    spin?.effect?.updateTiming({ iterations: 1 });
    timer = setTimeout(() => spin?.play(), REMINDER_MS - (performance.now() % REMINDER_MS));
  };
  return (
    <span
      class={`inline-flex flex-none animate-[spin_1s_steps(20)_10] ${props.class ?? ""}`}
      on:animationstart={joinOthers}
      on:animationend={rest}
    >
      <LoaderCircle />
    </span>
  );
}

export function Loading(props: { label: string }): JSX.Element {
  return (
    <div role="status" class="flex flex-1 items-center justify-center gap-2 p-8 text-muted-foreground">
      <Spinner />
      {props.label}
    </div>
  );
}

/** Fills a view that has nothing to show. Its children are the way forward. */
export function EmptyState(
  props: ParentProps<{ icon: Icon; title: string; description?: string }>,
): JSX.Element {
  return (
    <div class="m-auto flex max-w-sm flex-col items-center gap-1 p-8 text-center">
      <div class="mb-2 grid size-9 place-items-center rounded-lg border bg-muted text-muted-foreground">
        <Dynamic component={props.icon} class="size-4" />
      </div>
      <h2 class="font-medium text-base">{props.title}</h2>
      <p class="wrap-anywhere text-muted-foreground">{props.description}</p>
      <div class="mt-3 flex gap-2 empty:hidden">{props.children}</div>
    </div>
  );
}

export function ErrorText(props: { message: string | null | undefined }): JSX.Element {
  return (
    <Show when={props.message}>
      <p role="alert" class="wrap-anywhere flex gap-2 whitespace-pre-wrap text-destructive-foreground">
        <CircleAlert class="mt-0.75" />
        {props.message}
      </p>
    </Show>
  );
}
