import type { AppRouter } from "@trestle/bridge/router";
import { TRPCClientError, type TRPCLink, type TRPCWebSocketClient } from "@trpc/client";
import { observable } from "@trpc/server/observable";
import type { TRPCResponse } from "@trpc/server/rpc";

/** The options of a call whose delay the user would feel, such as a key for a terminal. */
export const URGENT = { context: { urgent: true } };

/** Sends urgent calls at once. tRPC's own link sends from a timer, which after a key waits for the next paint. */
export function urgentLink(client: TRPCWebSocketClient): TRPCLink<AppRouter> {
  return () =>
    ({ op, next }) => {
      const socket =
        op.context.urgent === true && client.connection?.state === "open" && client.connection.ws;
      if (!socket) return next(op);
      return observable((observer) => {
        // The client numbers its own calls, and ignores answers to any other.
        const id = `urgent-${op.id}`;
        const hear = ({ data }: MessageEvent<string>): void => {
          if (!data.startsWith(`{"id":"${id}"`)) return;
          const answer: TRPCResponse = JSON.parse(data);
          if ("error" in answer) return void observer.error(TRPCClientError.from(answer));
          observer.next({ result: answer.result });
          observer.complete();
        };
        const lose = (): void => observer.error(new TRPCClientError("The connection to Trestle was lost."));
        const settled = new AbortController();
        socket.addEventListener("message", hear, { signal: settled.signal });
        socket.addEventListener("close", lose, { signal: settled.signal });
        socket.send(JSON.stringify({ id, method: op.type, params: { path: op.path, input: op.input } }));
        return () => settled.abort();
      });
    };
}
