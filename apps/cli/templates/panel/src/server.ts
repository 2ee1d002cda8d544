import { definePlugin } from "@trestle/plugin-sdk/server";
import type { Rpc } from "./rpc.ts";

export default definePlugin<Rpc>({
  async activate(api) {
    const counts = new Map<string, number>();
    for (const key of await api.storage.list()) counts.set(key, Number(await api.storage.get(key)));

    async function add(threadId: string): Promise<number> {
      const count = (counts.get(threadId) ?? 0) + 1;
      counts.set(threadId, count);
      await api.storage.set(threadId, count);
      api.rpc.publish("counted", { threadId, count });
      return count;
    }

    // Guests can call a "read" method. Only owners can call a "write" one.
    api.rpc.register("count", (input) => counts.get(threadIn(input)) ?? 0, { access: "read" });
    api.rpc.register("add", (input) => add(threadIn(input)), { access: "write" });
  },
});

/** A client can send any JSON, whatever the types say. */
function threadIn(input: { threadId: unknown } | undefined): string {
  if (typeof input?.threadId !== "string") throw new TypeError('"threadId" must be a string.');
  return input.threadId;
}
