import type { Readable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";

const WINDOW_MS = 20;
const SHARE_OF_TIME = 0.2;

/**
 * Hands over each line of a backend's output, cut to `longest` characters. Handling them gets a fifth of the
 * bridge's time at most, so a backend that floods fills its own pipe and slows only itself.
 */
export async function readLines(
  stream: Readable,
  longest: number,
  onLine: (line: string) => void,
): Promise<void> {
  let partial = "";
  let windowStart = 0;
  let spent = 0;
  for await (const text of stream.setEncoding("utf8") as AsyncIterable<string>) {
    const lines = text.split("\n");
    const rest = lines.pop() ?? "";
    for (const line of lines) {
      const started = performance.now();
      if (started - windowStart > WINDOW_MS) [windowStart, spent] = [started, 0];
      onLine((partial + line).slice(0, longest));
      partial = "";
      spent += performance.now() - started;
      if (spent > WINDOW_MS * SHARE_OF_TIME)
        await delay(Math.min(spent / SHARE_OF_TIME, 10 * WINDOW_MS) - spent);
    }
    if (partial.length < longest) partial += rest;
    else await delay(1);
  }
  if (partial) onLine(partial.slice(0, longest));
}
