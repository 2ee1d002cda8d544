import Puzzle from "lucide-solid/icons/puzzle";
import {
  createMemo,
  createSignal,
  type JSX,
  onCleanup,
  onMount,
  type ParentProps,
  Show,
  untrack,
} from "solid-js";
import { Button } from "../../../ui/button.tsx";
import type { RunningHalf } from "./state.ts";

/** Inline and important, which no style sheet outweighs. Whatever the plugin positions stays within the box. */
const CONTAINED =
  "contain:paint!important;position:relative!important;overflow:auto!important;max-height:32rem!important";

interface BlockProps extends ParentProps {
  half: RunningHalf;
  name: string;
  data: Record<string, string | null>;
}

/** A plugin's drawing in a box that it cannot leave. It exists only while that is on screen, so a long timeline stays fast. */
export function Contained(props: BlockProps): JSX.Element {
  let box!: HTMLDivElement;
  const [isNear, setNear] = createSignal(false);
  // So that the timeline does not jump as drawings come and go.
  const [height, setHeight] = createSignal<number>();
  const observer = new IntersectionObserver((entries) => {
    const near = entries.at(-1)?.isIntersecting ?? false;
    if (!near && drawing()?.()) setHeight(box.offsetHeight);
    setNear(near);
  });
  onMount(() => observer.observe(box));
  onCleanup(() => observer.disconnect());
  const drawing = createMemo(() =>
    isNear() ? untrack(() => props.half.drawBlock(props.name, () => props.data)) : undefined,
  );
  const hasFailed = (): boolean => drawing()?.() === null;
  const standIn = (
    <Show when={hasFailed()} fallback={<div style={{ height: `${height() ?? 24}px` }} />}>
      <p class="px-3 py-2 text-muted-foreground text-xs">It could not draw this. Its log says why.</p>
      {props.children}
    </Show>
  );
  return (
    <div ref={box} style={CONTAINED}>
      {drawing()?.() ?? standIn}
    </div>
  );
}

/** In the timeline, under the plugin's name, so that nothing in it passes for the app's own. */
export function Block(props: BlockProps & { hasSource: boolean }): JSX.Element {
  const [showsSource, setShowsSource] = createSignal(false);
  const { name } = props.half.plugin;
  return (
    <figure aria-label={`Drawn by ${name}`} class="my-1 overflow-hidden rounded-lg border">
      <figcaption class="flex h-7 items-center gap-1.5 border-b bg-muted pr-1 pl-2.5 text-muted-foreground text-xs pointer-coarse:h-10">
        <Puzzle />
        <span class="flex-1 truncate">Drawn by {name}</span>
        <Show when={props.hasSource}>
          <Button
            variant="ghost-muted"
            size="sm"
            aria-pressed={showsSource()}
            onClick={() => setShowsSource(!showsSource())}
          >
            Source
          </Button>
        </Show>
      </figcaption>
      <Show when={showsSource()} fallback={<Contained {...props} />}>
        {props.children}
      </Show>
    </figure>
  );
}
