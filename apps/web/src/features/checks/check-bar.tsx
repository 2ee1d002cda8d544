import type { CheckReport } from "@trestle/protocol/checks";
import { isQueued } from "@trestle/protocol/landing-queue";
import ChevronRight from "lucide-solid/icons/chevron-right";
import { createEffect, createMemo, createSignal, type JSX, onCleanup, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { createQuery } from "../../client/query.tsx";
import { Button } from "../../ui/button.tsx";
import { duration } from "../../ui/format.ts";
import { ScrollBox } from "../../ui/scroll-box.tsx";
import { attempt } from "../../ui/toasts.tsx";
import { CheckMark, checkOf } from "../../workbench/check-mark.tsx";
import { useThread } from "../../workbench/thread-context.ts";
import { isOpenThread } from "../../workbench/thread-state.tsx";
import { startCheck } from "./check-actions.ts";
import { TouchedNote } from "./consent-dialog.tsx";

/** The project's check, for the thread on screen. It looks again when `version` changes, and is absent if there is none. */
export function CheckBar(props: { version: string }): JSX.Element {
  const environment = useEnvironment();
  const { checks } = environment.api;
  const { thread } = useThread();
  const threadId = thread.id;
  const news = createMemo(() => [props.version, thread.check, thread.activity].join());
  const report = createQuery(() => {
    news();
    return checks.report.query({ threadId });
  });
  const [progress, setProgress] = createSignal<CheckReport["running"]>(null);
  const isRunning = createMemo(() => thread.check === "running");
  createEffect(() => {
    if (isRunning()) onCleanup(checks.progress.subscribe({ threadId }, { onData: setProgress }).unsubscribe);
    else setProgress(null);
  });
  const [chosen, setChosen] = createSignal<boolean>();
  const isOpen = (): boolean => chosen() ?? thread.check === "failed";
  const output = (): string | undefined =>
    isRunning() ? progress()?.output : report.value()?.result?.output;
  const detail = (): string => {
    const { fixing } = thread;
    const { result, script } = report.value() ?? {};
    if (fixing && fixing.round > 0) return `Fixing, round ${fixing.round} of ${fixing.rounds}`;
    if (isRunning()) return progress()?.isWaiting ? "Waits for other checks" : "";
    if (!script?.allowed) return "Needs your consent";
    if (checkOf(thread) === "stale") return "Files have changed";
    return result ? duration(result.endedAt - result.startedAt) : "";
  };
  const button = (label: string, run: () => unknown): JSX.Element => (
    <Button size="sm" consequential onClick={run}>
      {label}
    </Button>
  );
  const buttons = (): JSX.Element => {
    if (!isOpenThread(thread) || isQueued(thread.landing)) return null;
    if (isRunning() || thread.fixing)
      return button("Stop checking", () =>
        attempt("Could not stop it", () => checks.stop.mutate({ threadId })),
      );
    return [
      checkOf(thread) === "failed" &&
        thread.status === "active" &&
        button("Fix until it passes", () => startCheck(environment, thread, "fix")),
      button("Check", () => startCheck(environment, thread, "run")),
    ];
  };
  return (
    <Show when={report.value()?.script}>
      {(script) => (
        <section aria-label="Check" class="flex flex-col gap-1.5 border-b pb-2 text-xs">
          <div class="flex flex-wrap items-center gap-1">
            <button
              type="button"
              class="flex min-h-6 min-w-32 flex-1 items-center gap-1.5 text-left"
              aria-expanded={isOpen()}
              onClick={() => setChosen(!isOpen())}
            >
              <ChevronRight class={`text-muted-foreground ${isOpen() ? "rotate-90" : ""}`} />
              {thread.check ? (
                <CheckMark check={checkOf(thread)} worded />
              ) : (
                <span class="flex-none">Not checked</span>
              )}
              <span class="truncate text-muted-foreground">{detail()}</span>
            </button>
            {buttons()}
          </div>
          <Show when={isOpen()}>
            {/* Reversed, so that it shows its end, where a check sums up. */}
            <ScrollBox class="flex max-h-40 flex-col-reverse overflow-y-auto rounded-md border bg-code px-2 py-1">
              <pre class="wrap-anywhere whitespace-pre-wrap font-mono text-code-foreground">{`$ ${script().command}\n${output() ?? ""}`}</pre>
            </ScrollBox>
          </Show>
          <div class="px-1 empty:hidden">
            <TouchedNote touched={report.value()?.touched ?? []} />
          </div>
        </section>
      )}
    </Show>
  );
}
