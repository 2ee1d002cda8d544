import type { AppRouter } from "@trestle/bridge/router";
import type { EnvironmentStatus } from "@trestle/protocol/environment";
import { SIGNED_OUT_CLOSE_CODE, socketUrl } from "@trestle/protocol/socket";
import type { SshState } from "@trestle/protocol/ssh";
import { PROTOCOL } from "@trestle/protocol/versions";
import {
  createTRPCClient,
  createWSClient,
  type TRPCClient,
  TRPCClientError,
  type TRPCLink,
  wsLink,
} from "@trpc/client";
import { observable } from "@trpc/server/observable";
import {
  type Accessor,
  createComputed,
  createEffect,
  createMemo,
  createRoot,
  createSignal,
  onCleanup,
  untrack,
} from "solid-js";
import { MAIN_URL } from "./base-path.ts";
import { watchHeartbeat } from "./heartbeat.ts";
import { refusalIn } from "./http.ts";
import type { Credential } from "./pairing.ts";
import { awaitTunnel, tunnelSocket } from "./tunnel.ts";
import { UrgentCalls } from "./urgent-link.ts";

export type Api = TRPCClient<AppRouter>;

/** `connecting` is the start of the first attempt only. After that, it counts as `offline`. */
export type ConnectionState = "connecting" | "online" | "offline" | "signed-out";

export interface Connection {
  api: Api;
  /** A bridge that this page cannot work with counts as offline. */
  state: Accessor<ConnectionState>;
  status: Accessor<EnvironmentStatus | undefined>;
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

/** `tunnel` is given for a bridge that the main one reaches through SSH. */
export function connect({ url, token }: Credential, tunnel?: Accessor<SshState | undefined>): Connection {
  const [socketState, setState] = createSignal<ConnectionState>("connecting");
  const [status, setStatus] = createSignal<EnvironmentStatus>();
  const isCompatible = createMemo(() => url === MAIN_URL || status()?.protocol === PROTOCOL);
  const state = createMemo((): ConnectionState => {
    if (socketState() === "online" && !isCompatible()) return status() ? "offline" : "connecting";
    const isDown = tunnel && !/^connect/.test(tunnel() ?? "");
    return isDown && socketState() === "connecting" ? "offline" : socketState();
  });
  const urgent = new UrgentCalls();
  const whenOpen = tunnel && awaitTunnel(tunnel);
  const socket = createWSClient({
    experimental_encoder: urgent.encoder,
    url: () => Promise.resolve(whenOpen?.()).then(() => socketUrl(url)),
    ...(tunnel ? { WebSocket: tunnelSocket(token) } : { connectionParams: { token } }),
    retryDelayMs: (attempt) => Math.min(200 * 2 ** attempt, LONGEST_RETRY_MS),
    onOpen: () => setState("online"),
    onClose: (cause) => {
      // A socket that was given up may close after the next has opened.
      if (state() === "signed-out" || socket.connection?.state === "open") return;
      setState(cause?.code === SIGNED_OUT_CLOSE_CODE && !tunnel ? "signed-out" : "offline");
      if (state() === "signed-out") void socket.close();
    },
  });
  watchHeartbeat(socket, (isAnswering) => setState(isAnswering ? "online" : "offline"));
  const patience = setTimeout(() => socketState() === "connecting" && setState("offline"), PATIENCE_MS);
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

  // What another version answers could break the page, so it is asked nothing until it has told its version.
  const awaitCompatible: TRPCLink<AppRouter> =
    () =>
    ({ op, next }) =>
      url === MAIN_URL || op.type === "mutation" || op.path === "environment.status"
        ? next(op)
        : observable((observer) =>
            createRoot((dispose) => {
              createComputed(
                () => isCompatible() && onCleanup(untrack(() => next(op).subscribe(observer)).unsubscribe),
              );
              return dispose;
            }),
          );

  const api = createTRPCClient<AppRouter>({
    links: [refuseChangesOffline, awaitCompatible, urgent.link(socket), wsLink({ client: socket })],
  });
  createEffect(() => {
    // If this fails, the connection has dropped, and it runs again on the next.
    if (socketState() === "online") untrack(() => api.environment.status.query()).then(setStatus, () => {});
  });

  return {
    state,
    status,
    api,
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
