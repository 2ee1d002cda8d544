import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { WebSocket } from "ws";
import { test as base, expect } from "../support/playwright.ts";
import { freePort } from "../support/wire.ts";

export const BARE_SERVER = join(import.meta.dirname, "bare-server.cjs");

/** Starts a Node server, and resolves once it has answered `frames` on a WebSocket. */
export async function startAndAsk(args, env, url, frames) {
  const started = performance.now();
  const child = spawn(process.execPath, args, { env, stdio: "ignore" });
  const stop = () => child.kill() && once(child, "exit");
  while (child.exitCode === null) {
    const socket = new WebSocket(url);
    if (await once(socket, "open").catch(() => delay(4))) {
      for (const frame of frames) socket.send(JSON.stringify(frame));
      const [answer] = await once(socket, "message");
      return { ms: performance.now() - started, answer: JSON.parse(answer), pid: child.pid, stop };
    }
  }
  throw new Error(`${args.join(" ")} ended before it answered`);
}

export async function startBareServer(env) {
  const port = await freePort();
  return { port, ...(await startAndAsk([BARE_SERVER, `${port}`], env, `ws://127.0.0.1:${port}`, [{}])) };
}

export const test = base.extend({
  /** The address of a ttyd that runs the same shell, and draws it the same way. */
  ttyd: async ({ scratch }, use) => {
    const port = await freePort();
    const options = [
      "rendererType=dom",
      "scrollback=5000",
      "disableResizeOverlay=true",
      "disableLeaveAlert=true",
    ];
    const args = [
      "-W",
      "-i",
      "127.0.0.1",
      "-p",
      `${port}`,
      ...options.flatMap((option) => ["-t", option]),
      "/bin/sh",
    ];
    const child = spawn(process.env.TRESTLE_TTYD ?? "ttyd", args, { env: scratch.env, stdio: "ignore" });
    const url = `http://127.0.0.1:${port}`;
    await expect
      .poll(() =>
        fetch(url).then(
          ({ ok }) => ok,
          () => false,
        ),
      )
      .toBe(true);
    await use(url);
    child.kill();
  },
});
