import { messageOf } from "@trestle/protocol/refusal";
import { type Remote, wrap } from "comlink";
import { createEffect, createSignal, type JSX, onCleanup, Show } from "solid-js";
import { Button } from "../../ui/button.tsx";
import { ScrollBox } from "../../ui/scroll-box.tsx";
import { isDark } from "../../workbench/appearance.ts";
import { CodeBlock } from "./code.tsx";
import type { DrawDiagram } from "./diagram-worker.ts";

const DEADLINE_MS = 20_000;

// Comlink stops answering once every proxy has been collected, so one is kept with the worker.
let painter: { worker: Worker; draw: Remote<DrawDiagram> } | undefined;
let drawing: Promise<unknown> = Promise.resolve();

function startPainter(): NonNullable<typeof painter> {
  const worker = new Worker(new URL("./diagram-worker.ts", import.meta.url), { type: "module" });
  return { worker, draw: wrap<DrawDiagram>(worker) };
}

/** In a worker, so that no diagram can freeze the page. One that takes too long ends it. */
function draw(source: string, dark: boolean): Promise<string> {
  const drawn = drawing.then(() => {
    painter ??= startPainter();
    let timer: ReturnType<typeof setTimeout>;
    const late = new Promise<never>((_, reject) => {
      timer = setTimeout(() => {
        painter?.worker.terminate();
        painter = undefined;
        reject(new Error("It took too long."));
      }, DEADLINE_MS);
    });
    return Promise.race([painter.draw(source, dark), late]).finally(() => clearTimeout(timer));
  });
  drawing = drawn.catch(() => {});
  return drawn;
}

/** It is shown as an image, in which nothing runs, loads or can be clicked. */
export default function Diagram(props: { source: string }): JSX.Element {
  const [picture, setPicture] = createSignal<{ url: string; width: number }>();
  const [problem, setProblem] = createSignal<string>();
  const [showsSource, setShowsSource] = createSignal(false);
  createEffect(() => {
    let isCurrent = true;
    onCleanup(() => {
      isCurrent = false;
    });
    const show = (svg: string): void => {
      const width = Number(/viewBox="\S+ \S+ (\S+)/.exec(svg)?.[1]) || 600;
      if (isCurrent) setPicture({ url: `data:image/svg+xml,${encodeURIComponent(svg)}`, width });
    };
    draw(props.source, isDark())
      .then(show)
      .catch((error: unknown) => setProblem(messageOf(error)));
  });
  return (
    <figure class="flex flex-col items-start gap-1 *:max-w-full [&>div]:w-full">
      <Show when={!showsSource() && picture()} fallback={<CodeBlock code={props.source} language="" />}>
        {(shown) => (
          <ScrollBox class="overflow-x-auto rounded-lg border p-3">
            {/* A wide one shrinks only so far, and then scrolls. */}
            <img
              src={shown().url}
              alt="Diagram"
              class="mx-auto"
              style={{ width: `${shown().width}px`, "min-width": `${shown().width * 0.6}px` }}
            />
          </ScrollBox>
        )}
      </Show>
      <Show
        when={picture()}
        fallback={
          problem() && (
            <p class="text-muted-foreground text-xs">
              This diagram could not be drawn. {problem()?.split("\n", 1)[0]?.slice(0, 200)}
            </p>
          )
        }
      >
        <Button size="sm" variant="ghost-muted" onClick={() => setShowsSource(!showsSource())}>
          {showsSource() ? "Show the diagram" : "Show its source"}
        </Button>
      </Show>
    </figure>
  );
}
