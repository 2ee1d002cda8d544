import { messageOf } from "@trestle/protocol/refusal";
import { createEffect, createMemo, createSignal, on, untrack } from "solid-js";
import { type Outgoing, upload } from "./attachments.ts";
import { type Connection, wasRefused } from "./connection.ts";
import { ORPHAN_LIFE_MS } from "./drafts.ts";
import type { LiveList } from "./live-list.ts";
import { createSharedValues } from "./shared-values.ts";
import { URGENT } from "./urgent-link.ts";

export interface Unsent extends Outgoing {
  threadId: string;
  at: number;
  /** Why the bridge said no. Such a message waits for the user, and any other for the connection. */
  refusal?: string;
  /** A tab has sent it and had no answer. The bridge may have it, so it cannot be withdrawn. */
  awaitsAnswer?: boolean;
}

/** Keeps each message in this browser until the bridge has stored it. Every tab shares it. */
export interface Outbox {
  unsent(threadId: string): Unsent[];
  send(threadId: string, message: Outgoing): void;
  retry(message: Unsent): void;
  /** Resolves with whether it was in time. If so, no tab will deliver it. */
  withdraw(message: Unsent): Promise<boolean>;
  /** Drops old messages to threads that are missing from the bridge's list. */
  forgetOrphans(threads: Pick<LiveList<unknown>, "fresh" | "find">): void;
}

/**
 * No tab is the leader, since Web Locks need a secure context. Each delivers the oldest message and waits for the
 * answer before the next, and the bridge ignores a second copy. So the order holds however many are at it.
 */
export function createOutbox(environmentId: string, connection: Connection): Outbox {
  const stored = createSharedValues<Unsent>([environmentId, "outbox"]);
  const messages = createMemo(() =>
    stored
      .entries([])
      .map(([, message]) => message)
      .sort((a, b) => a.at - b.at),
  );
  const [isCurrent, setCurrent] = createSignal(false);
  const [isDelivering, setDelivering] = createSignal(false);
  const isOnline = (): boolean => connection.state() === "online";
  const amend = ({ id }: Unsent, change: Partial<Unsent>): Promise<Unsent | undefined> =>
    stored.change([id], (message) => ({ ...message, ...change }));

  const deliver = async (next: Unsent): Promise<void> => {
    try {
      const message = await upload(connection, next.threadId, next);
      // This and `withdraw` are transactions on one record, so only one of them comes first.
      if (!isOnline() || !(await amend(next, { awaitsAnswer: true }))) return;
      await connection.api.conversation.send.mutate({ threadId: next.threadId, message }, URGENT);
      stored.set([next.id], undefined);
    } catch (error) {
      // The socket reports its own closing just after it fails the call.
      await new Promise((resolve) => setTimeout(resolve));
      if (wasRefused(error)) await amend(next, { refusal: messageOf(error), awaitsAnswer: false });
      else if (isOnline()) await amend(next, { refusal: messageOf(error) });
    }
  };

  // A tab that closed just as it wrote may have told no other.
  createEffect(
    on(connection.state, async () => {
      setCurrent(false);
      await stored.load();
      setCurrent(true);
    }),
  );
  createEffect(() => {
    const next = messages().find(({ refusal }) => refusal === undefined);
    if (!next || !isOnline() || !isCurrent() || isDelivering()) return;
    setDelivering(true);
    void deliver(next).finally(() => setDelivering(false));
  });

  return {
    unsent: (threadId) => messages().filter((message) => message.threadId === threadId),
    send(threadId, message) {
      // After the last, even if the clock has stepped back.
      const at = Math.max(Date.now(), (messages().at(-1)?.at ?? 0) + 1);
      stored.set([message.id], { ...message, threadId, at });
    },
    retry: (message) => void amend(message, { refusal: undefined }),
    async withdraw({ id }) {
      const before = await stored.change([id], (message) => (message.awaitsAnswer ? message : undefined));
      return before !== undefined && !before.awaitsAnswer;
    },
    forgetOrphans(threads) {
      const forget = (): void => {
        for (const { id, threadId, at } of messages())
          if (!threads.find(threadId) && Date.now() - at > ORPHAN_LIFE_MS) stored.set([id], undefined);
      };
      createEffect(() => isCurrent() && threads.fresh() && untrack(forget));
    },
  };
}
