import type { SshEnvironment } from "@trestle/protocol/ssh";
import { createEffect, createMemo, createSignal, For, type JSX, onCleanup, onMount, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { tunnels } from "../../client/environments.ts";
import { URGENT } from "../../client/urgent-link.ts";
import { Spinner } from "../../ui/states.tsx";
import { attempt } from "../../ui/toasts.tsx";
import { trackLook } from "../../workbench/look.ts";

/** What an SSH environment is doing, with a terminal for as long as SSH has something to ask. */
export function SshProgress(props: { name: string }): JSX.Element {
  const { api } = useEnvironment();
  const { name } = props;
  const row = (): SshEnvironment | undefined => tunnels()?.find(name);
  const [screen, setScreen] = createSignal("");
  const exists = createMemo(() => row() !== undefined);
  createEffect(() => {
    if (exists())
      onCleanup(api.ssh.screen.subscribe({ name }, { onData: setScreen, onError: () => {} }).unsubscribe);
  });
  return (
    <>
      <Show
        when={row()?.state === "confirming"}
        fallback={
          <p role="status" class="flex items-center gap-2 text-muted-foreground">
            <Spinner />
            {(/ing$/.test(row()?.state ?? "") && row()?.detail) || "Connecting"}…
          </p>
        }
      >
        <ul aria-label="What will be done" class="wrap-anywhere flex list-disc flex-col gap-1.5 pl-4">
          <For each={row()?.plan}>{(line) => <li>{line}</li>}</For>
        </ul>
      </Show>
      <Show when={screen()}>
        <SshTerminal screen={screen()} onType={(text) => api.ssh.type.mutate({ name, text }, URGENT)} />
      </Show>
    </>
  );
}

function SshTerminal(props: { screen: string; onType(text: string): Promise<unknown> }): JSX.Element {
  let frame!: HTMLDivElement;
  const [draw, setDraw] = createSignal<((screen: string) => void) | undefined>(undefined, { equals: false });
  const lifetime = new AbortController();
  onCleanup(() => lifetime.abort());
  onMount(() =>
    attempt("Could not show the terminal. Reload the page.", async () => {
      const { Emulator, loadFont } = await import("../terminal/emulator.ts");
      await loadFont(frame);
      if (lifetime.signal.aborted) return;
      const emulator = new Emulator(frame, () => {});
      lifetime.signal.addEventListener("abort", () => emulator.dispose());
      emulator.onInput((text) => attempt("Not typed into the terminal", () => props.onType(text)));
      const drawAnew = (data: string): void => {
        emulator.readColours();
        emulator.draw({ type: "screen", cols: 80, rows: 12, ...emulator.look(), data }, () => {});
      };
      const observer = new ResizeObserver(() => setDraw(() => drawAnew));
      observer.observe(frame);
      lifetime.signal.addEventListener("abort", () => observer.disconnect());
      emulator.focus();
    }),
  );
  createEffect(() => [trackLook(), draw()?.(props.screen)]);
  return (
    <section aria-label="SSH asks" class="flex-none rounded-md border p-2">
      <div ref={frame} data-terminal="ssh" class="h-56 overflow-hidden font-mono" />
    </section>
  );
}
