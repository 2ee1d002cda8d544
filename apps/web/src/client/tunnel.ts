import { tunnelProtocols } from "@trestle/protocol/socket";
import type { SshState } from "@trestle/protocol/ssh";
import { type Accessor, createEffect } from "solid-js";

/** No socket is tried while the tunnel is down, since browsers then delay every socket to that address. */
export function awaitTunnel(tunnel: Accessor<SshState | undefined>): () => Promise<void> {
  const waiting: (() => void)[] = [];
  const release = (): void => {
    if (tunnel() === "connected") for (const go of waiting.splice(0)) go();
  };
  createEffect(release);
  return () =>
    new Promise((resolve) => {
      waiting.push(resolve);
      queueMicrotask(release);
    });
}

export const tunnelSocket = (token: string): typeof WebSocket =>
  class extends WebSocket {
    constructor(address: string | URL) {
      super(address, tunnelProtocols(token));
    }
  };
