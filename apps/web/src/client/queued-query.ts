import { onCleanup } from "solid-js";
import { createQuery, type Query } from "./query.tsx";

export type Queue = <Value>(ask: () => Promise<Value>) => Promise<Value>;

/** For questions that are costly to answer, of which a list has one for each row. */
export function createQueue(atOnce: number): Queue {
  const lanes: Promise<unknown>[] = [];
  let asked = 0;
  return (ask) => {
    const lane = asked++ % atOnce;
    const answer = (lanes[lane] ?? Promise.resolve()).then(ask);
    lanes[lane] = answer.catch(() => {});
    return answer;
  };
}

/** A row that has gone by its turn asks nothing. */
export function createQueuedQuery<Value>(queue: Queue, ask: () => Promise<Value>): Query<Value | undefined> {
  let isShown = true;
  onCleanup(() => {
    isShown = false;
  });
  return createQuery(() => queue(async () => (isShown ? ask() : undefined)));
}
