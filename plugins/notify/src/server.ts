import { setTimeout as delay } from "node:timers/promises";
import { defineTrestlePlugin, type ThreadInfo } from "@trestle/plugin-sdk/server";
import { type News, type Settings, send } from "./send.ts";

/** A turn that ended longer ago, while the plugin was off, is no news. */
const FRESH_MS = 10 * 60_000;

export default defineTrestlePlugin({
  async activate(api) {
    const settings = async (): Promise<Settings> => (await api.settings.get()) as unknown as Settings;
    const waiting = new Map<string, symbol>();

    /** Of several things in a row, only the last is told, and only if it still holds after the wait. */
    const tellLater = async (
      threadId: string,
      newsOf: (thread: ThreadInfo) => News["event"] | null,
    ): Promise<void> => {
      const mine = Symbol();
      waiting.set(threadId, mine);
      await delay((await settings()).waitSeconds * 1000, undefined, { ref: false });
      if (waiting.get(threadId) !== mine) return;
      waiting.delete(threadId);
      const thread = await api.threads.get({ threadId });
      const event = thread && (thread.attention ?? newsOf(thread));
      const current = await settings();
      if (event && current.url) await send(current, { event, threadId, title: thread.title });
    };

    // Nothing waits for these, so a failure shows on the plugin's row.
    api.threads.onAttention(({ id }) => void tellLater(id, () => null));
    api.turns.afterRunCompleted(async ({ threadId, status, completedAt }) => {
      if (
        status !== "completed" ||
        !(await settings()).whenFinished ||
        Date.now() - Date.parse(completedAt) > FRESH_MS
      )
        return;
      void tellLater(threadId, ({ unread, activity }) => (unread && activity === "idle" ? "finished" : null));
    });

    const test = async (): Promise<string> => {
      await send(await settings(), { event: "test", title: "Trestle", threadId: null });
      return "A test message was sent.";
    };
    api.rpc.register("test", test, { access: "write" });
    const testNewAddresses = async (known: string | undefined): Promise<void> => {
      for await (const { url } of api.settings.changes()) {
        if (url && url !== known) void test();
        known = url as string | undefined;
      }
    };
    void testNewAddresses((await settings()).url);
  },
});
