import type { AppRouter } from "@trestle/bridge/router";
import {
  type Encoder,
  jsonEncoder,
  TRPCClientError,
  type TRPCLink,
  type TRPCRequestOptions,
  type TRPCWebSocketClient,
} from "@trpc/client";
import { observable } from "@trpc/server/observable";
import type { TRPCResponse } from "@trpc/server/rpc";

declare module "@trpc/client" {
  interface OperationContext {
    urgent?: true;
  }
}

/** The options of a call whose delay the user would feel, such as a key for a terminal. */
export const URGENT: TRPCRequestOptions = { context: { urgent: true } };

/** Sends urgent calls at once. tRPC's own link sends from a timer, which after a key waits for the next paint. */
export class UrgentCalls {
  private readonly waiting = new Map<TRPCResponse["id"], (answer: TRPCResponse) => void>();

  /** For the socket's client, which ignores the answers to calls that it did not number. */
  readonly encoder: Encoder = {
    encode: jsonEncoder.encode,
    decode: (data) => {
      const answer = jsonEncoder.decode(data) as TRPCResponse;
      this.waiting.get(answer.id)?.(answer);
      return answer;
    },
  };

  link(client: TRPCWebSocketClient): TRPCLink<AppRouter> {
    return () =>
      ({ op, next }) => {
        const socket = op.context.urgent && client.connection?.state === "open" && client.connection.ws;
        if (!socket) return next(op);
        return observable((observer) => {
          const id = `urgent-${op.id}`;
          this.waiting.set(id, (answer) => {
            if ("error" in answer) return void observer.error(TRPCClientError.from(answer));
            observer.next({ result: answer.result });
            observer.complete();
          });
          const lose = (): void => observer.error(new TRPCClientError("The connection to Trestle was lost."));
          socket.addEventListener("close", lose);
          socket.send(JSON.stringify({ id, method: op.type, params: { path: op.path, input: op.input } }));
          return () => {
            this.waiting.delete(id);
            socket.removeEventListener("close", lose);
          };
        });
      };
  }
}
