import type { AppRouter } from "@trestle/bridge/router";
import { SIGNED_OUT_CLOSE_CODE, socketUrl } from "@trestle/protocol/socket";
import {
  createTRPCClient,
  createWSClient,
  type TRPCClient,
  TRPCClientError,
  type TRPCLink,
  wsLink,
} from "@trpc/client";
import { observable } from "@trpc/server/observable";
import { type Accessor, createSignal, onCleanup, untrack } from "solid-js";
import { watchHeartbeat } from "./heartbeat.ts";
import { refusalIn } from "./http.ts";
import type { Credential } from "./pairing.ts";
import { UrgentCalls } from "./urgent-link.ts";

export type Api = TRPCClient<AppRouter>;

/** `connecting` is the start of the first attempt only. After that, it counts as `offline`. */
export type ConnectionState = "connecting" | "online" | "offline" | "signed-out";

export interface Connection {
  api: Api;
  state: Accessor<ConnectionState>;
  /** An HTTP request with the token. It rejects with the bridge's reason unless the answer is a success. */
  fetch(path: string, init?: RequestInit): Promise<Response>;
}

const LONGEST_RETRY_MS = 3000;
/** A machine that is asleep does not refuse a connection. It only never answers. */
const PATIENCE_MS = 5000;

/** Whether the bridge answered no, as opposed to not being reached. */
export function wasRefused(error: unknown): boolean {
  if (error instanceof TRPCClientError) return error.data !== undefined;
  // What `fetch` rejects with when there is no answer.
  return !(error instanceof TypeError);
}

export function connect({ url, token }: Credential): Connection {
  const [state, setState] = createSignal<ConnectionState>("connecting");
  const urgent = new UrgentCalls();
  const socket = createWSClient({
    experimental_encoder: urgent.encoder,
    url: socketUrl(url),
    connectionParams: { token },
    retryDelayMs: (attempt) => Math.min(200 * 2 ** attempt, LONGEST_RETRY_MS),
    onOpen: () => setState("online"),
    onClose: (cause) => {
      // A socket that was given up may close after the next has opened.
      if (state() === "signed-out" || socket.connection?.state === "open") return;
      setState(cause?.code === SIGNED_OUT_CLOSE_CODE ? "signed-out" : "offline");
      if (state() === "signed-out") void socket.close();
    },
  });
  watchHeartbeat(socket, (isAnswering) => setState(isAnswering ? "online" : "offline"));
  const patience = setTimeout(() => state() === "connecting" && setState("offline"), PATIENCE_MS);
  onCleanup(() => {
    clearTimeout(patience);
    void socket.close();
  });

  // The client would hold a change back until the bridge returns, and make it long after the user asked.
  const refuseChangesOffline: TRPCLink<AppRouter> =
    () =>
    ({ op, next }) => {
      const now = untrack(state);
      const refuse = (reason: string): ReturnType<typeof next> =>
        observable((observer) => observer.error(new TRPCClientError(reason)));
      // Any call would open the socket again, only to be turned away.
      if (now === "signed-out") return refuse("This browser's access was revoked or has expired.");
      if (now === "offline" && op.type === "mutation")
        return refuse("Trestle is offline. Try again once it has reconnected.");
      return next(op);
    };

  return {
    state,
    api: createTRPCClient<AppRouter>({
      links: [refuseChangesOffline, urgent.link(socket), wsLink({ client: socket })],
    }),
    async fetch(path, init) {
      const response = await fetch(url + path, {
        ...init,
        headers: { ...init?.headers, authorization: `Bearer ${token}` },
      });
      if (!response.ok) throw await refusalIn(response);
      return response;
    },
  };
}
