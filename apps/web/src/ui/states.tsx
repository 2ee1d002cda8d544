import CircleAlert from "lucide-solid/icons/circle-exclamation-point";
import LoaderCircle from "lucide-solid/icons/loader-circle";
import { type JSX, type ParentProps, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import type { Icon } from "./button.tsx";

/** Browsers turn a span off the main thread, and an SVG on it. All spinners step together, so twenty cost as much as one. */
export function Spinner(props: { class?: string }): JSX.Element {
  const joinOthers = ({ currentTarget }: { currentTarget: HTMLElement }): void => {
    for (const animation of currentTarget.getAnimations()) animation.startTime = 0;
  };
  return (
    <span
      class={`inline-flex flex-none animate-[spin_1s_steps(20)_infinite] ${props.class ?? ""}`}
      on:animationstart={joinOthers}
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
