import type { Thread, WorktreeUse } from "@trestle/protocol/thread";
import { createEffect, on } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import type { Query } from "../../client/query.tsx";
import { createQueue, createQueuedQuery } from "../../client/queued-query.ts";

// One folder is measured at a time, since each may hold a whole node_modules.
const measuring = createQueue(1);

export function measure(thread: Thread): Query<WorktreeUse | undefined> {
  const { api } = useEnvironment();
  const use = createQueuedQuery(measuring, () => api.threads.diskUse.query({ threadId: thread.id }));
  createEffect(
    on([() => thread.freed, () => thread.status, () => thread.landed], use.reload, { defer: true }),
  );
  return use;
}
