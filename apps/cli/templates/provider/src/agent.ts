import { setTimeout as delay } from "node:timers/promises";

/** Put your agent here. It works in `cwd`, and stops when `signal` aborts. Keep a reply under 48 KiB. */
export async function answer(
  prompt: string,
  { cwd, signal }: { cwd: string; signal: AbortSignal },
): Promise<string> {
  await delay(300, undefined, { signal });
  return `Words in your message: ${prompt.trim().split(/\s+/).length}. I would work on it in ${cwd}.`;
}
