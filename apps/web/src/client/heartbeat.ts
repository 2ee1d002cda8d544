import type { TRPCWebSocketClient } from "@trpc/client";
import { onCleanup } from "solid-js";

/** Silence is counted in ticks that ran, so a tab that was busy, throttled or asleep raises no alarm. */
const TICK_MS = 1000;
const PING_AT_TICK = 3;
const AWAY_AT_TICK = 8;
/** Until then the socket stays, so the calls under way survive a short stall. */
const GIVE_UP_AT_TICK = 25;

/** Notices a bridge that falls silent without closing its socket, and its return. */
export function watchHeartbeat(client: TRPCWebSocketClient, onChange: (isAnswering: boolean) => void): void {
  let watched: WebSocket | undefined;
  let silentTicks = 0;
  const hear = (): void => {
    if (silentTicks >= AWAY_AT_TICK) onChange(true);
    silentTicks = 0;
  };
  const tick = (): void => {
    if (client.connection?.state !== "open") return;
    const socket = client.connection.ws;
    if (socket !== watched) {
      watched = socket;
      silentTicks = 0;
      socket.addEventListener("message", hear);
    }
    silentTicks++;
    if (silentTicks === PING_AT_TICK) socket.send("PING");
    if (silentTicks === AWAY_AT_TICK) onChange(false);
    if (silentTicks === GIVE_UP_AT_TICK) {
      socket.close();
      // The browser waits a minute for the other end to agree, and the client would not reconnect until then.
      socket.dispatchEvent(new CloseEvent("close"));
    }
  };
  const timer = setInterval(tick, TICK_MS);
  onCleanup(() => clearInterval(timer));
}
