import type { UsageSlice } from "@trestle/protocol/usage";
import { createMemo, createSignal, For, type JSX, Show } from "solid-js";
import { count } from "../../ui/format.ts";
import { describeAmount, groupBy, type Measure, turnsIn } from "./measures.ts";

interface ChartProps {
  slices: UsageSlice[];
  measure: Measure;
}

const UNKNOWN = "border border-muted-foreground border-dashed";

const dayName = (day: Date): string => day.toLocaleDateString(undefined, { month: "short", day: "numeric" });

function share(measure: Measure, slices: UsageSlice[], most: number): string {
  return `${most > 0 ? (100 * (measure.amount(slices) ?? 0)) / most : 0}%`;
}

const largest = (measure: Measure, groups: Iterable<UsageSlice[]>): number =>
  Math.max(0, ...Array.from(groups, (group) => measure.amount(group) ?? 0));

export function DayChart(props: ChartProps & { days: Date[] }): JSX.Element {
  const byDay = createMemo(() => groupBy(props.slices, ({ at }) => new Date(at).toDateString()));
  const most = createMemo(() => largest(props.measure, byDay().values()));
  const [pointed, setPointed] = createSignal<Date>();
  const on = (day: Date): UsageSlice[] => byDay().get(day.toDateString()) ?? [];
  const describe = (day: Date): string =>
    `${dayName(day)}: ${on(day).length > 0 ? `${describeAmount(props.measure, on(day))}, ${count(turnsIn(on(day)), "turn")}` : "no turns"}`;
  return (
    <section aria-label="By day" class="rounded-lg border p-3">
      <header class="flex justify-between gap-3">
        <h3 class="font-medium">{props.measure.label} by day</h3>
        <Show when={pointed()}>
          {(day) => <p class="truncate text-muted-foreground">{describe(day())}</p>}
        </Show>
      </header>
      <p class="mt-2 min-h-4 border-b border-dashed text-muted-foreground text-xs">
        {most() > 0 && props.measure.format(most())}
      </p>
      <div
        class="flex h-36 border-b"
        onPointerLeave={(event) => event.pointerType === "mouse" && setPointed()}
      >
        <For each={props.days}>
          {(day) => (
            <div
              role="img"
              aria-label={describe(day)}
              class="flex min-w-0 flex-1 items-end justify-center hover:bg-muted"
              onPointerEnter={() => setPointed(day)}
            >
              <Show when={on(day).length > 0}>
                <Show
                  when={props.measure.amount(on(day)) !== null}
                  fallback={<div class={`h-3 w-3/4 rounded-t-sm border-b-0 ${UNKNOWN}`} />}
                >
                  <div
                    class="min-h-px w-3/4 rounded-t-sm bg-primary"
                    style={{ height: share(props.measure, on(day), most()) }}
                  />
                </Show>
              </Show>
            </div>
          )}
        </For>
      </div>
      <p class="mt-1 flex justify-between text-muted-foreground text-xs">
        <span>{dayName(props.days[0] ?? new Date())}</span>
        <span class="flex items-center gap-1.5">
          <span class={`size-2.5 ${UNKNOWN}`} />
          Not reported
        </span>
        <span>Today</span>
      </p>
    </section>
  );
}

interface BreakdownProps<Slice extends UsageSlice> extends ChartProps {
  title: string;
  slices: Slice[];
  keyOf(slice: Slice): string;
  nameOf(slice: Slice): string;
}

export function Breakdown<Slice extends UsageSlice>(props: BreakdownProps<Slice>): JSX.Element {
  const groups = createMemo(() =>
    [...groupBy(props.slices, props.keyOf).values()].sort(
      (a, b) => (props.measure.amount(b) ?? -1) - (props.measure.amount(a) ?? -1),
    ),
  );
  const most = createMemo(() => largest(props.measure, groups()));
  return (
    <section aria-label={props.title} class="min-w-64 flex-1 rounded-lg border p-3">
      <h3 class="font-medium">{props.title}</h3>
      <ul>
        <For each={groups()}>
          {(group) => (
            <li class="mt-2.5">
              <div class="flex items-baseline gap-2">
                <span class="truncate">{group[0] && props.nameOf(group[0])}</span>
                <span class="flex-1 whitespace-nowrap text-muted-foreground text-xs">
                  {count(turnsIn(group), "turn")}
                </span>
                <span class="whitespace-nowrap tabular-nums">{describeAmount(props.measure, group)}</span>
              </div>
              <div
                class={`mt-1 h-1.5 rounded-full ${props.measure.amount(group) === null ? UNKNOWN : "bg-muted"}`}
              >
                <div
                  class="h-full rounded-full bg-primary"
                  style={{ width: share(props.measure, group, most()) }}
                />
              </div>
            </li>
          )}
        </For>
      </ul>
    </section>
  );
}
