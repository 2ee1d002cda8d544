import { isDeepStrictEqual } from "node:util";
import { Refusal } from "@trestle/protocol/refusal";
import type { Thread } from "@trestle/protocol/thread";
import { Changes } from "@trestle/system/changes";
import type { Database } from "../../platform/database.ts";
import type { EventStream } from "../events.ts";
import { type CheckoutKey, changeOfWhole, type ThreadView, viewOf } from "./checkouts.ts";
import type { ThreadChange, ThreadInternals, ThreadStore } from "./store.ts";

/** The threads' records. Whatever changes one does it here, so that followers hear of it. */
export class Threads {
  readonly changes = new Changes<string>();

  constructor(
    private readonly database: Database,
    private readonly store: ThreadStore,
    private readonly events: EventStream,
  ) {}

  list(): Thread[] {
    return this.store.list();
  }

  listBeforeSetup(): Thread[] {
    return this.store.listBeforeSetup();
  }

  listFor(taskKey: string): Thread[] {
    return this.store.listFor(taskKey);
  }

  listBusy(): Thread[] {
    return this.store.listBusy();
  }

  listLanding(): Thread[] {
    return this.store.listLanding();
  }

  listSandboxed(): Thread[] {
    return this.store.listSandboxed();
  }

  listOwedCheck(): Thread[] {
    return this.store.listOwedCheck();
  }

  listAttempts(attemptId: string): Thread[] {
    return this.store.listAttempts(attemptId);
  }

  destroyedBefore(time: number): { id: string; projectPath: string }[] {
    return this.store.destroyedBefore(time);
  }

  find(id: string): Thread | undefined {
    return this.store.find(id);
  }

  /** Also true of a thread whose project has been removed, which `find` leaves out. */
  wasEverMade(id: string): boolean {
    return this.store.internals(id) !== undefined;
  }

  require(id: string): Thread {
    return this.find(id) ?? refuseUnknown(id);
  }

  requireActive(id: string): Thread {
    const thread = this.require(id);
    if (thread.status === "active") return thread;
    throw new Refusal("CONFLICT", `"${thread.title}" is ${thread.status}. Restore it first.`);
  }

  /** Active, or with an agent that has exited. */
  requireOpen(id: string): Thread {
    const thread = this.require(id);
    return thread.status === "exited" ? thread : this.requireActive(id);
  }

  internals(id: string): ThreadInternals {
    return this.store.internals(id) ?? refuseUnknown(id);
  }

  checkout({ threadId, repository }: CheckoutKey): ThreadView {
    return viewOf({ ...this.require(threadId), ...this.internals(threadId) }, repository);
  }

  updateCheckout({ threadId, repository }: CheckoutKey, change: ThreadChange): void {
    this.update(
      threadId,
      changeOfWhole({ ...this.require(threadId), ...this.internals(threadId) }, repository, change),
    );
  }

  insert(thread: Parameters<ThreadStore["insert"]>[0]): void {
    this.store.insert(thread);
    this.announce(thread.id, null);
  }

  update(id: string, change: ThreadChange): void {
    this.database.transaction(() => {
      const previous = this.find(id) ?? null;
      this.store.update(id, change);
      this.announce(id, previous);
    });
  }

  /** A project takes its threads with it when it leaves the list, and brings them back when it returns. */
  projectChanged(projectId: string): void {
    for (const id of this.store.idsIn(projectId)) this.changes.notify(id);
  }

  private announce(id: string, previous: Thread | null): void {
    this.changes.notify(id);
    const thread = this.find(id);
    if (thread && !isDeepStrictEqual(thread, previous))
      this.events.publish({ type: "thread", thread, previous });
  }
}

function refuseUnknown(id: string): never {
  throw new Refusal("NOT_FOUND", `No thread has the id ${id}. "trestle thread list" shows them.`);
}
