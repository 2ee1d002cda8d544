import type { UsageSlice } from "@trestle/protocol/usage";
import ChartColumn from "lucide-solid/icons/chart-column";
import { createMemo, createSignal, For, type JSX, mapArray, Show } from "solid-js";
import { type Environment, providerLabel } from "../../client/environment.ts";
import { environments, hasSeveral, marked, ownedEnvironments } from "../../client/environments.ts";
import { createQuery, Pending, type Query } from "../../client/query.tsx";
import { InEnvironment } from "../../client/scope.tsx";
import { count } from "../../ui/format.ts";
import { Picker } from "../../ui/picker.tsx";
import { EmptyState } from "../../ui/states.tsx";
import { OwnerOnly } from "../../workbench/owner-only.tsx";
import { PageFrame } from "../../workbench/page-frame.tsx";
import { SectionLayout } from "../../workbench/section-layout.tsx";
import { Breakdown, DayChart } from "./charts.tsx";
import { compact, describeAmount, lastDays, type Measure, measuresFor, total, turnsIn } from "./measures.ts";

const PERIODS = ["7", "30", "90"].map((id) => ({ id, label: `Last ${id} days` }));

export default function UsagePage(): JSX.Element {
  return (
    <PageFrame kind="usage" label="Usage">
      <div class="flex min-w-0 flex-1 flex-col overflow-y-auto">
        <InEnvironment environment={environments()[0]}>
          <OwnerOnly what="Usage">
            <Usage />
          </OwnerOnly>
        </InEnvironment>
      </div>
    </PageFrame>
  );
}

interface PlacedSlice extends UsageSlice {
  environment: Environment;
}

function askForUsage(environment: Environment, period: () => number): Query<PlacedSlice[]> {
  const { api, threads } = environment;
  const lastActivity = createMemo(() =>
    threads.snapshot().reduce((last, { updatedAt }) => Math.max(last, updatedAt), 0),
  );
  return createQuery(async () => {
    lastActivity();
    const slices = await api.usage.since.query({ time: Number(lastDays(period())[0]) });
    return slices.map((slice) => ({ ...slice, environment }));
  }, environment);
}

function Usage(): JSX.Element {
  const [period, setPeriod] = createSignal("30");
  const answers = createMemo(
    mapArray(ownedEnvironments, (environment) => ({
      environment,
      ...askForUsage(environment, () => Number(period())),
    })),
  );
  const missing = createMemo(() => answers().filter(({ value }) => !value()));
  const usage = createMemo(() => {
    if (missing().length === answers().length) return undefined;
    const days = lastDays(Number(period()));
    // An environment that has gone away may have answered for a longer period.
    const slices = answers()
      .flatMap(({ value }) => value() ?? [])
      .filter(({ at }) => at >= Number(days[0]));
    return { days, slices };
  });
  return (
    <SectionLayout
      title="Tokens, context and cost"
      description="As the agents report them. Trestle estimates nothing, and your provider's bill has the last word."
      actions={<Picker label="Period" options={PERIODS} value={period()} onChange={setPeriod} />}
    >
      <For each={usage() && missing()}>
        {({ environment, problem }) => (
          <p role="status" class="text-muted-foreground">
            {environment.name()} is not counted. {problem() ?? "It has not answered."}
          </p>
        )}
      </For>
      <Show
        when={usage()}
        fallback={
          <Pending what="the usage" problem={answers()[0]?.problem()} onRetry={answers()[0]?.reload} />
        }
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

function Report(props: { days: Date[]; slices: PlacedSlice[] }): JSX.Element {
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
          nameOf={({ projectName, environment }) => marked(projectName, environment)}
        />
        <Breakdown
          title="By provider"
          slices={props.slices}
          measure={measure()}
          keyOf={({ provider }) => provider}
          nameOf={({ provider, environment }) => providerLabel(environment, provider)}
        />
        <Show when={hasSeveral()}>
          <Breakdown
            title="By environment"
            slices={props.slices}
            measure={measure()}
            keyOf={({ environment }) => environment.id}
            nameOf={({ environment }) => environment.name()}
          />
        </Show>
      </div>
    </>
  );
}
