import type { UsageSlice } from "@trestle/protocol/usage";
import ChartColumn from "lucide-solid/icons/chart-column";
import { createMemo, createSignal, For, type JSX, Show } from "solid-js";
import { useEnvironment } from "../environments/context.ts";
import { providerLabel } from "../environments/environment.ts";
import { createQuery, Pending } from "../environments/query.tsx";
import { SectionLayout } from "../settings/section-layout.tsx";
import { OwnerOnly } from "../shell/owner-only.tsx";
import { PageFrame } from "../shell/page-frame.tsx";
import { count } from "../ui/format.ts";
import { Picker } from "../ui/picker.tsx";
import { EmptyState } from "../ui/states.tsx";
import { Breakdown, DayChart } from "./charts.tsx";
import { compact, describeAmount, lastDays, type Measure, measuresFor, total, turnsIn } from "./measures.ts";

const PERIODS = ["7", "30", "90"].map((id) => ({ id, label: `Last ${id} days` }));

export default function UsagePage(): JSX.Element {
  return (
    <PageFrame kind="usage" label="Usage">
      <div class="flex min-w-0 flex-1 flex-col overflow-y-auto">
        <OwnerOnly what="Usage">
          <Usage />
        </OwnerOnly>
      </div>
    </PageFrame>
  );
}

function Usage(): JSX.Element {
  const { api, threads } = useEnvironment();
  const [period, setPeriod] = createSignal("30");
  const lastActivity = createMemo(() =>
    threads.rows().reduce((last, { updatedAt }) => Math.max(last, updatedAt), 0),
  );
  const usage = createQuery(async () => {
    lastActivity();
    const days = lastDays(Number(period()));
    return { days, slices: await api.usage.since.query({ time: Number(days[0]) }) };
  });
  return (
    <SectionLayout
      title="Tokens, context and cost"
      description="As the agents report them. Trestle estimates nothing, and your provider's bill has the last word."
      actions={<Picker label="Period" options={PERIODS} value={period()} onChange={setPeriod} />}
    >
      <Show
        when={usage.value()}
        fallback={<Pending what="the usage" problem={usage.problem()} onRetry={usage.reload} />}
      >
        {(found) => (
          <Show
            when={found().slices.length > 0}
            fallback={
              <EmptyState
                icon={ChartColumn}
                title="No turns in this period"
                description="Usage appears here as agents work."
              />
            }
          >
            <Report {...found()} />
          </Show>
        )}
      </Show>
    </SectionLayout>
  );
}

function Report(props: { days: Date[]; slices: UsageSlice[] }): JSX.Element {
  const environment = useEnvironment();
  const [chosen, setChosen] = createSignal<string>();
  const measures = createMemo(() => measuresFor(props.slices));
  const measure = (): Measure => measures().find(({ id }) => id === chosen()) ?? measures()[0];
  const output = (): number | null => total(props.slices, ({ outputTokens }) => outputTokens);
  return (
    <>
      <div class="flex flex-wrap gap-3">
        <For each={measures()}>
          {(each) => (
            <button
              type="button"
              class="flex min-w-36 flex-1 flex-col rounded-lg border p-3 text-left hover:bg-muted aria-pressed:border-primary"
              aria-pressed={each === measure()}
              onClick={() => setChosen(each.id)}
            >
              <span class="text-muted-foreground">{each.label}</span>
              <span class="font-semibold text-xl tabular-nums">{describeAmount(each, props.slices)}</span>
              <span class="text-muted-foreground text-xs">
                {each.reported(props.slices).toLocaleString()} of {count(turnsIn(props.slices), "turn")}{" "}
                reported
                {each.id === "tokens" && output() !== null && ` · ${compact(output() ?? 0)} output`}
              </span>
            </button>
          )}
        </For>
      </div>
      <DayChart days={props.days} slices={props.slices} measure={measure()} />
      <div class="flex flex-wrap gap-4">
        <Breakdown
          title="By project"
          slices={props.slices}
          measure={measure()}
          keyOf={({ projectId }) => projectId}
          nameOf={({ projectName }) => projectName}
        />
        <Breakdown
          title="By provider"
          slices={props.slices}
          measure={measure()}
          keyOf={({ provider }) => provider}
          nameOf={({ provider }) => providerLabel(environment, provider)}
        />
      </div>
    </>
  );
}
