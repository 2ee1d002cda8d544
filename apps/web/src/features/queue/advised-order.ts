import type { Plugin } from "@trestle/protocol/plugin";
import type { Thread } from "@trestle/protocol/thread";
import type { Environment } from "../../client/environment.ts";

/** These threads in the order that a plugin advises, if that is another. Those that it does not name come last. */
export function advisedOrder(
  { plugins }: Environment,
  threads: Thread[],
): { by: Plugin["name"]; threads: Thread[] } | undefined {
  const adviser = plugins.rows().find(({ ui }) => threads.some(({ id }) => ui?.landingOrder?.includes(id)));
  const order = adviser?.ui?.landingOrder ?? [];
  const rank = ({ id }: Thread): number => (order.includes(id) ? order.indexOf(id) : order.length);
  const sorted = threads.toSorted((a, b) => rank(a) - rank(b));
  return adviser && sorted.some((thread, index) => thread !== threads[index])
    ? { by: adviser.name, threads: sorted }
    : undefined;
}
