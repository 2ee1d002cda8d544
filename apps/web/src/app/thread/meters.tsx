import type { QuotaMeter } from "@trestle/protocol/provider";
import type { ContextUsage } from "@trestle/protocol/thread";
import { For, type JSX, Show } from "solid-js";
import { dateTime, money } from "../../ui/format.ts";
import { useThread } from "../../workbench/thread-context.ts";

const NEARLY_ALL_PERCENT = 85;

/** How much context, money and quota the agent has used, as far as it says. */
export function Meters(): JSX.Element {
  const { detail } = useThread();
  const warning = (percent: number): string | undefined =>
    percent >= NEARLY_ALL_PERCENT ? "text-warning-foreground" : undefined;
  return (
    <Show when={detail.usage || detail.quota.length > 0}>
      <ul
        aria-label="Usage"
        class="flex justify-end gap-3 overflow-hidden whitespace-nowrap px-2 pt-1 text-muted-foreground text-xs md:-mb-3"
      >
        <Show when={detail.usage?.sizeTokens ? detail.usage : undefined}>
          {(usage) => (
            <li class={warning(percentOf(usage()))} title={describeContext(usage())}>
              Context {percentOf(usage())}%
            </li>
          )}
        </Show>
        <Show when={detail.usage?.cost}>
          {(cost) => (
            <li title="What the agent says this conversation has cost">
              {money(cost().amount, cost().currency)}
            </li>
          )}
        </Show>
        <For each={detail.quota}>
          {(meter) => (
            <li
              class={warning(meter.exceeded ? 100 : (meter.usedPercent ?? 0))}
              title={meter.resetsAt ? `Resets on ${dateTime(meter.resetsAt)}` : undefined}
            >
              {describeQuota(meter)}
            </li>
          )}
        </For>
      </ul>
    </Show>
  );
}

const percentOf = ({ usedTokens, sizeTokens }: ContextUsage): number =>
  Math.round((100 * usedTokens) / sizeTokens);

export function describeContext({ usedTokens, sizeTokens }: ContextUsage): string {
  const compact = new Intl.NumberFormat("en", { notation: "compact" });
  return `${compact.format(usedTokens)} of ${compact.format(sizeTokens)} tokens`;
}

function describeQuota({ label, usedPercent, exceeded }: QuotaMeter): string {
  if (exceeded) return `${label} used up`;
  return usedPercent === null ? label : `${label} ${Math.round(usedPercent)}%`;
}
