import { createHash } from "node:crypto";
import { join } from "node:path";
import type { Published } from "@trestle/protocol/events";
import type { Thread } from "@trestle/protocol/thread";
import type { Halt } from "@trestle/protocol/turn";
import type { HomePaths } from "@trestle/system/home";
import { z } from "zod";
import type { Logger } from "../../platform/log.ts";
import { SecretFile } from "../../platform/secret-file.ts";
import type { EventStream } from "../../records/events.ts";
import type { PushSubscriptions } from "../../records/push-subscriptions.ts";
import type { Threads } from "../../records/threads/threads.ts";

const DEADLINE_MS = 15_000;
const KEPT_SECONDS = 12 * 3600;
const GONE = [404, 410];
// Push services ask for a way to reach the sender, and this names no user.
const SENDER = "https://www.rfc-editor.org/rfc/rfc8292";

const NEEDS = { approval: "Needs approval", input: "Waiting for you", error: "Failed" };

const HALTS: Partial<Record<Halt, string>> = { "cut-off": "Cut off", limited: "At its limit" };

const Keys = z.object({ publicKey: z.string(), privateKey: z.string() });

function needOf({ attention, halt, setup, landing }: Thread): string | undefined {
  if (attention) return (attention === "error" && halt && HALTS[halt]) || NEEDS[attention];
  if (landing?.hold) return NEEDS.input;
  if (landing?.state === "rejected") return "Not landed";
  if (setup === "failed") return "Setup failed";
  return setup === "needs-consent" ? NEEDS.input : undefined;
}

/** What there is to tell of a change, if anything. */
function newsIn(change: Published): { thread: Thread; text: string } | undefined {
  if (change.type === "tasks" || change.type === "files-changed") return undefined;
  const { thread } = change;
  if (change.type === "turn-ended")
    return change.outcome === "completed" && thread.activity === "idle"
      ? { thread, text: "Finished" }
      : undefined;
  const text = needOf(thread);
  return text && text !== (change.previous && needOf(change.previous)) ? { thread, text } : undefined;
}

/** Tells the owner of a thread that needs them or has finished: it wakes if it was snoozed, and their devices get a push. */
export class Attention {
  /** The windows that have a thread in front of the owner. */
  private readonly looking = new Set<{ threadId: string }>();
  private readonly keys: SecretFile<z.infer<typeof Keys> | undefined>;

  constructor(
    readonly subscriptions: PushSubscriptions,
    private readonly log: Logger,
    threads: Threads,
    paths: HomePaths,
    events: EventStream,
  ) {
    this.keys = new SecretFile(join(paths.secrets, "push.json"), Keys.optional());
    events.listen((change) => {
      const news = newsIn(change);
      if (!news) return;
      if (news.thread.snoozedUntil) threads.update(news.thread.id, { snoozedUntil: null });
      return this.push(news.thread, news.text);
    });
  }

  /** Returns the way to look away. */
  look(threadId: string): () => void {
    const window = { threadId };
    this.looking.add(window);
    return () => this.looking.delete(window);
  }

  async publicKey(): Promise<string> {
    const { generateVAPIDKeys } = await import("web-push");
    const keys = this.keys.read() ?? generateVAPIDKeys();
    this.keys.write(keys);
    return keys.publicKey;
  }

  private async push({ id: threadId, title }: Thread, body: string): Promise<void> {
    if ([...this.looking].some((window) => window.threadId === threadId)) return;
    const subscriptions = this.subscriptions.list();
    const keys = subscriptions.length > 0 && this.keys.read();
    if (!keys) return;
    const { generateRequestDetails } = await import("web-push");
    // With a topic, a phone that was off gets only the latest news of each thread. The service can read it.
    const options = {
      vapidDetails: { ...keys, subject: SENDER },
      TTL: KEPT_SECONDS,
      urgency: "high",
      topic: createHash("sha256").update(threadId).digest("hex").slice(0, 32),
    } as const;
    const deliveries = subscriptions.map(async (subscription) => {
      const request = generateRequestDetails(
        subscription,
        JSON.stringify({ threadId, title, body }),
        options,
      );
      const { status } = await fetch(subscription.endpoint, {
        method: "POST",
        headers: request.headers,
        body: request.body && new Uint8Array(request.body),
        redirect: "error",
        signal: AbortSignal.timeout(DEADLINE_MS),
      });
      if (GONE.includes(status)) this.subscriptions.remove(subscription.endpoint);
      else if (status >= 300) throw new Error(`The push service answered ${status}.`);
    });
    for (const delivery of await Promise.allSettled(deliveries))
      if (delivery.status === "rejected") this.log.warn({ err: delivery.reason, threadId }, "could not push");
  }
}
