import { KEPT_LOG_ENTRIES, type LogEntry } from "@trestle/protocol/plugin";
import { messageOf } from "@trestle/protocol/refusal";
import { createSignal, For, type JSX, onCleanup, Show } from "solid-js";
import { useEnvironment } from "../../../client/context.ts";
import { CopyButton } from "../../../ui/copy.tsx";
import { ScrollBox } from "../../../ui/scroll-box.tsx";
import { ErrorText } from "../../../ui/states.tsx";

const COLORS: Record<LogEntry["level"], string> = {
  debug: "text-muted-foreground",
  info: "",
  warn: "text-warning-foreground",
  error: "text-destructive-foreground",
};

const timeOf = ({ at }: LogEntry): string => new Date(at).toLocaleTimeString(undefined, { hourCycle: "h23" });

/** The log as it grows. A reversed column keeps to its end, unless the reader has scrolled away from there. */
export function PluginLog(props: { id: string; name: string }): JSX.Element {
  const { api } = useEnvironment();
  const [entries, setEntries] = createSignal<LogEntry[]>();
  const [problem, setProblem] = createSignal<string>();

  const onData = (batch: { fresh: boolean; entries: LogEntry[] }): void => {
    setEntries((shown = []) => [...(batch.fresh ? [] : shown), ...batch.entries].slice(-KEPT_LOG_ENTRIES));
  };
  const onError = (error: unknown): unknown => setProblem(messageOf(error));
  onCleanup(api.plugins.followLog.subscribe({ id: props.id }, { onData, onError }).unsubscribe);

  const asText = (): string =>
    (entries() ?? []).map((entry) => `${timeOf(entry)} ${entry.level} ${entry.text}`).join("\n");

  return (
    <div class="relative">
      <ScrollBox
        role="log"
        aria-label={`Log of ${props.name}`}
        aria-live="off"
        class="flex max-h-72 flex-col-reverse overflow-y-auto rounded-md border bg-code py-2 pr-9 pl-2.5 font-mono text-code-foreground text-xs"
      >
        <div>
          <For
            each={entries()}
            fallback={<p class="text-muted-foreground">{entries() ? "The log is empty." : "Loading…"}</p>}
          >
            {(entry) => (
              <p class="flex gap-2">
                <span class="text-muted-foreground">{timeOf(entry)}</span>
                <span class={`w-[5ch] flex-none max-sm:hidden ${COLORS[entry.level]}`}>{entry.level}</span>
                <span class={`wrap-anywhere whitespace-pre-wrap ${COLORS[entry.level]}`}>{entry.text}</span>
              </p>
            )}
          </For>
        </div>
      </ScrollBox>
      <Show when={entries()?.length}>
        <CopyButton text={asText()} label="Copy log" class="absolute top-1 right-2" />
      </Show>
      <ErrorText message={problem()} />
    </div>
  );
}
