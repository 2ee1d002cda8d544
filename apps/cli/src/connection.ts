import type { AppRouter } from "@trestle/bridge/router";
import { SIGNED_OUT_CLOSE_CODE, socketUrl } from "@trestle/protocol/socket";
import { createTRPCClient, createWSClient, type TRPCClient, wsLink } from "@trpc/client";
import { WebSocket } from "ws";
import { findTarget, type GlobalOptions, notRunning, type Target } from "./target.ts";

const CONNECT_DEADLINE_MS = 10_000;

const TUNNEL_REFUSALS: Record<string, string> = {
  401: "The token is unknown, so it cannot reach this environment",
  403: "Only an owner can reach this environment",
  404: "There is no such environment",
};

export type Api = TRPCClient<AppRouter>;

/** Runs `work` against the chosen bridge. Unlike the app, a command fails when its connection does. */
export async function withBridge<Result>(
  options: GlobalOptions,
  work: (api: Api, target: Target) => Promise<Result>,
): Promise<Result> {
  const target = findTarget(options);
  const { token, tunnel } = target;
  const socket = new WebSocket(socketUrl(target.url) + (tunnel ? "" : "?connectionParams=1"), {
    handshakeTimeout: CONNECT_DEADLINE_MS,
    headers: tunnel ? { authorization: `Bearer ${token}` } : {},
  });
  const lost = new Promise<never>((_, reject) => {
    socket.on("error", (error) => reject(explainUnreachable(target, error)));
    socket.on("close", (code) => reject(explainClose(code)));
  });
  const client = createWSClient({
    url: socketUrl(target.url),
    connectionParams: tunnel ? undefined : { token },
    // The client wants a class. Handing it our socket keeps hold of the error and close events.
    WebSocket: new Proxy(WebSocket, { construct: () => socket }) as unknown as typeof globalThis.WebSocket,
  });
  try {
    return await Promise.race([
      lost,
      work(createTRPCClient<AppRouter>({ links: [wsLink({ client })] }), target),
    ]);
  } catch (error) {
    // A call fails as soon as the socket starts to close, and only the close code says why.
    if (socket.readyState === WebSocket.CLOSING) await lost;
    throw error;
  } finally {
    void client.close();
    socket.terminate();
  }
}

function explainUnreachable({ paths, url, tunnel }: Target, error: Error): Error {
  const status = tunnel && /response: (\d+)/.exec(error.message)?.[1];
  if (status)
    return new Error(
      `${TUNNEL_REFUSALS[status] ?? "This environment is not connected"}: ${tunnel}. See "trestle env list".`,
    );
  return paths
    ? notRunning(paths)
    : new Error(
        `Could not reach ${url} (${error.message}). Check the address, and that Trestle is running there.`,
      );
}

function explainClose(code: number): Error {
  return new Error(
    code === SIGNED_OUT_CLOSE_CODE
      ? 'The token is unknown, revoked or expired. "trestle access token" makes a new one.'
      : "The connection to Trestle was lost.",
  );
}
