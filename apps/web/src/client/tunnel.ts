import { socketUrl, tunnelProtocols } from "@trestle/protocol/socket";
import type { SshState } from "@trestle/protocol/ssh";
import type { WebSocketClientOptions } from "@trpc/client";
import { type Accessor, createEffect } from "solid-js";

/** No socket is tried while the tunnel is down, since browsers then delay every socket to that address. */
export function throughTunnel(
  url: string,
  token: string,
  tunnel: Accessor<SshState | undefined>,
): Pick<WebSocketClientOptions, "url" | "WebSocket"> {
  const waiting: (() => void)[] = [];
  const release = (): void => {
    if (tunnel() === "connected") for (const go of waiting.splice(0)) go();
  };
  createEffect(release);
  return {
    url: () =>
      new Promise((resolve) => {
        waiting.push(() => resolve(socketUrl(url)));
        queueMicrotask(release);
      }),
    WebSocket: class extends WebSocket {
      constructor(address: string | URL) {
        super(address, tunnelProtocols(token));
      }
    },
  };
}
