import { Changes } from "@trestle/system/changes";

interface Visit {
  sessionId: string;
  threadId: string | null;
}

/** Who is connected now, and which threads they have open. */
export class Presence {
  readonly changes = new Changes();
  private readonly visits = new Set<Visit>();

  /** Returns the way to leave. With no thread, it stands for a connection. */
  enter(sessionId: string, threadId: string | null = null): () => void {
    const visit = { sessionId, threadId };
    this.visits.add(visit);
    this.changes.notify();
    return () => this.visits.delete(visit) && this.changes.notify();
  }

  of(sessionId: string): { connected: boolean; watching: string[] } {
    const own = [...this.visits].filter((visit) => visit.sessionId === sessionId);
    return {
      connected: own.length > 0,
      watching: [...new Set(own.flatMap(({ threadId }) => threadId ?? []))],
    };
  }
}
