import { randomBytes, randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import type { Duplex } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import type { Session } from "@trestle/protocol/access";
import type { PreviewState } from "@trestle/protocol/preview";
import { Refusal } from "@trestle/protocol/refusal";
import { shortHash } from "@trestle/system/sockets";
import type { Address } from "../../platform/address.ts";
import type { Access } from "../../records/sessions/access.ts";
import type { Threads } from "../../records/threads/threads.ts";
import { answersOn, ListeningPorts } from "../../runtime/listening-ports.ts";
import type { Ports } from "../../runtime/ports.ts";
import type { Sandboxes } from "../../runtime/sandbox/sandboxes.ts";

const TICKET_LIFE_MS = 5 * 60_000;
const MOST_TICKETS = 50;
const WATCH_PAUSE_MS = 1000;

/** One session's access to one port of one thread. */
export interface Pass {
  /** Names the thread and the port, as the preview's origin does. */
  label: string;
  threadId: string;
  port: number;
  /** What the browser keeps in its cookie. */
  secret: string;
  /** Aborts when the session ends, the thread is put away or a guest's share is taken back. */
  signal: AbortSignal;
  /** For a thread in an SSH environment, opens a connection to its port. That environment decides whether it may. */
  reach?(): Promise<Duplex>;
}

export interface Ticket {
  pass: Pass;
  ticket: string;
}

type Terms = Pick<Granted, "label" | "session" | "threadId" | "port" | "reach">;

interface Granted extends Pass {
  session: Session;
  /** By their secrets. Each works once. */
  tickets: Map<string, { path: string; expiresAt: number }>;
  end(): void;
}

const labelOf = (threadId: string, port: number): string => `${port}-${threadId.replaceAll("-", "")}`;

const newSecret = (): string => randomBytes(32).toString("hex");

/** Who may reach which of the threads' servers. Nothing here is stored, so all of it ends with the bridge. */
export class Previews {
  /** The ports that the bridge has opened for previews. */
  readonly ownPorts = new Set<number>();
  private readonly passes = new Set<Granted>();
  private readonly bridge = randomUUID();

  constructor(
    private readonly access: Access,
    private readonly address: Address,
    private readonly ports: Ports,
    private readonly sandboxes: Sandboxes,
    private readonly threads: Threads,
  ) {
    threads.changes.listen((threadId) => {
      for (const pass of this.passes)
        if (pass.threadId === threadId && !pass.reach && !this.isAllowed(pass)) pass.end();
    });
  }

  /** With no port, it is the thread's `TRESTLE_PORT`. Another port than before is no longer shared. */
  async choose(threadId: string, wanted?: number): Promise<number> {
    this.threads.requireOpen(threadId);
    const port = wanted ?? (await this.ports.of(threadId));
    if (this.isOwn(port))
      throw new Refusal("BAD_REQUEST", `Port ${port} is Trestle's own, so it cannot be previewed.`);
    if (this.threads.requireOpen(threadId).preview?.port !== port)
      this.threads.update(threadId, { preview: { port, shared: false } });
    return port;
  }

  share(threadId: string, port: number, shared: boolean): void {
    if (this.threads.requireOpen(threadId).preview?.port !== port)
      throw new Refusal("CONFLICT", `The preview no longer shows port ${port}, so nothing was changed.`);
    this.threads.update(threadId, { preview: { port, shared } });
  }

  /** For the port that the owner has chosen. */
  passFor(session: Session, threadId: string, port: number): Granted {
    const isChosen = this.threads.require(threadId).preview?.port === port && !this.isOwn(port);
    if (!isChosen || !this.isAllowed({ session, threadId, port }))
      throw new Refusal("NOT_FOUND", `This thread has no preview of port ${port} that you can open.`);
    return this.grant({ label: labelOf(threadId, port), session, threadId, port });
  }

  /** The environment is in the label, so that none can take the origin of another's preview. */
  passElsewhere(environment: string, terms: Required<Omit<Terms, "label">>): Granted {
    return this.grant({
      ...terms,
      label: `${labelOf(terms.threadId, terms.port)}-${shortHash(environment)}`,
    });
  }

  /** A way in that works once, and leads to `path`. */
  issueTicket(pass: Granted, path: string): Ticket {
    const ticket = newSecret();
    pass.tickets.set(ticket, { path, expiresAt: Date.now() + TICKET_LIFE_MS });
    for (const old of [...pass.tickets.keys()].slice(0, -MOST_TICKETS)) pass.tickets.delete(old);
    return { pass, ticket };
  }

  redeem(label: string, ticket: string): { pass: Pass; path: string } | undefined {
    const pass = [...this.passes].find((each) => each.label === label && each.tickets.has(ticket));
    const found = pass?.tickets.get(ticket);
    pass?.tickets.delete(ticket);
    return pass && found && found.expiresAt > Date.now() ? { pass, path: found.path } : undefined;
  }

  find(label: string, secrets: string[]): Pass | undefined {
    return [...this.passes].find(
      (pass) =>
        pass.label === label && secrets.includes(pass.secret) && (pass.reach || !this.isOwn(pass.port)),
    );
  }

  async *watch(
    session: Session,
    threadId: string,
    signal: AbortSignal | undefined,
  ): AsyncGenerator<PreviewState> {
    const finder = new ListeningPorts(threadId);
    const isOwner = session.role === "owner";
    let sent = "";
    while (!signal?.aborted) {
      const sandboxed = this.sandboxes
        .serversOf(threadId)
        .map(({ inside }) => ({ port: inside, program: "in the sandbox" }));
      const own = [...sandboxed, ...(await finder.read())].filter(({ port }) => !this.isOwn(port));
      const { preview } = this.threads.require(threadId);
      const port = preview && (isOwner || preview.shared) ? preview.port : null;
      // A container's server is none of the thread's programs.
      const listening = port !== null && (own.some((each) => each.port === port) || (await answersOn(port)));
      const state = { offered: isOwner ? own : [], answering: listening ? port : null, bridge: this.bridge };
      if (JSON.stringify(state) !== sent) yield state;
      sent = JSON.stringify(state);
      await delay(WATCH_PAUSE_MS, undefined, { ref: false });
    }
  }

  /** A server in a sandbox is reached on another port than the one that it listens on. */
  targetOf({ threadId, port }: Pass): number {
    return this.sandboxes.portOf(threadId, port);
  }

  endAll(): void {
    for (const pass of this.passes) pass.end();
  }

  private grant(terms: Terms): Granted {
    const known = [...this.passes].find(
      ({ label, session }) => label === terms.label && session.id === terms.session.id,
    );
    if (known) return known;
    const lifetime = new AbortController();
    // Each open request listens.
    setMaxListeners(0, lifetime.signal);
    const end = (): void => {
      this.passes.delete(pass);
      stopWaiting();
      lifetime.abort();
    };
    const pass: Granted = { ...terms, secret: newSecret(), signal: lifetime.signal, tickets: new Map(), end };
    const stopWaiting = this.access.whenOver(terms.session, end);
    this.passes.add(pass);
    return pass;
  }

  private isAllowed({ session, threadId, port }: Pick<Granted, "session" | "threadId" | "port">): boolean {
    // A thread that is put away has none.
    const preview = this.threads.find(threadId)?.preview;
    return !!preview && (session.role === "owner" || (preview.shared && preview.port === port));
  }

  private isOwn(port: number): boolean {
    return port === this.address.port || this.ownPorts.has(port);
  }
}
