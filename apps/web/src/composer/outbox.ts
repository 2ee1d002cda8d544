import { messageOf } from "@trestle/protocol/refusal";
import { createEffect, createSignal, on } from "solid-js";
import { browserStore, type StoreKey } from "../environments/browser-store.ts";
import { type Connection, wasRefused } from "../environments/connection.ts";
import { URGENT } from "../environments/urgent-link.ts";
import { type Outgoing, upload } from "./attachments.ts";

export interface Unsent extends Outgoing {
  threadId: string;
  at: number;
  /** Why the bridge said no. Such a message waits for the user, and any other for the connection. */
  refusal?: string;
}

/** Keeps each message in this browser until the bridge has stored it. The bridge ignores a second copy. */
export interface Outbox {
  unsent(threadId: string): Unsent[];
  send(message: Unsent): void;
  remove(message: Unsent): void;
}

export function createOutbox(environmentId: string, connection: Connection): Outbox {
  const [messages, setMessages] = createSignal<Unsent[]>([]);
  const prefix: StoreKey = [environmentId, "outbox"];
  let delivering = false;

  const include = (added: Unsent[]): void => {
    const others = messages().filter(({ id }) => !added.some((message) => message.id === id));
    setMessages([...others, ...added].sort((a, b) => a.at - b.at));
  };
  const keep = (message: Unsent): void => {
    include([message]);
    void browserStore.set([...prefix, message.id], message);
  };
  const remove = ({ id }: Unsent): void => {
    setMessages((all) => all.filter((message) => message.id !== id));
    void browserStore.set([...prefix, id], undefined);
  };

  const deliverInOrder = async (): Promise<void> => {
    if (delivering) return;
    delivering = true;
    while (connection.state() === "online") {
      const next = messages().find((message) => message.refusal === undefined);
      if (!next) break;
      try {
        const message = await upload(connection, next.threadId, next);
        await connection.api.conversation.send.mutate({ threadId: next.threadId, message }, URGENT);
        remove(next);
      } catch (error) {
        // The socket reports its own closing just after it fails the call.
        await new Promise((resolve) => setTimeout(resolve));
        if (wasRefused(error) || connection.state() === "online")
          keep({ ...next, refusal: messageOf(error) });
      }
    }
    delivering = false;
  };

  void browserStore.list<Unsent>(prefix).then(include).then(deliverInOrder);
  createEffect(on(connection.state, deliverInOrder));

  return {
    unsent: (threadId) => messages().filter((message) => message.threadId === threadId),
    remove,
    send(message) {
      keep(message);
      void deliverInOrder();
    },
  };
}
