import { createHash, randomBytes, randomUUID } from "node:crypto";
import type {
  AccessOverview,
  NewPairing,
  NewToken,
  PairRequest,
  PairResponse,
  Role,
  Session,
} from "@trestle/protocol/access";
import { Refusal } from "@trestle/protocol/refusal";
import { Changes } from "@trestle/system/changes";
import { Guesses } from "./guesses.ts";
import { Presence } from "./presence.ts";
import type { AccessStore, StoredSession } from "./store.ts";

const HOUR_MS = 3_600_000;
const PAIRING_LIFETIME_MS = 24 * HOUR_MS;
const SEEN_PRECISION_MS = 60_000;
/** Timers stand still while the machine sleeps, so a long one would fire late. */
const EXPIRY_CHECK_MS = 1000;

export interface Grant {
  id: string;
  token: string;
}

type SessionTerms = Pick<Session, "role" | "label"> & Partial<StoredSession>;

const newSecret = (bytes: number): string => randomBytes(bytes).toString("hex");
export const newToken = (): string => newSecret(32);
// Secrets are random and long, so a plain hash is enough.
const hash = (secret: string): string => createHash("sha256").update(secret).digest("hex");

function newSession(terms: SessionTerms): StoredSession {
  return {
    id: randomUUID(),
    threadId: null,
    mode: null,
    origin: null,
    expiresAt: null,
    lastSeenAt: null,
    ...terms,
  };
}

export class Access {
  /** Carries the id of each session as it is revoked. */
  readonly revoked = new Changes<string>();
  readonly presence = new Presence();
  /** Of anything in the overview. */
  readonly changes = this.presence.changes;
  private readonly guesses = new Guesses();
  private readonly transient = new Map<string, StoredSession>();

  constructor(private readonly store: AccessStore) {}

  /** `origin` is the request's Origin header, which browsers omit from same-origin reads. */
  authenticate(token: string | undefined, origin: string | undefined): Session | null {
    if (!token) return null;
    const found = this.transient.get(hash(token)) ?? this.store.findSession(hash(token));
    if (!found) return null;
    const { origin: pairedOrigin, ...session } = found;
    if (origin !== undefined && origin !== pairedOrigin) return null;
    if (Date.now() - (session.lastSeenAt ?? 0) > SEEN_PRECISION_MS) this.store.markSeen(session.id);
    return session;
  }

  /** Calls `end` when the session is revoked or expires. Returns the way to stop waiting. */
  whenOver({ id, expiresAt }: Session, end: () => void): () => void {
    let timer: NodeJS.Timeout | undefined;
    const check = (): void => {
      const left = (expiresAt ?? 0) - Date.now();
      timer = setTimeout(left > 0 ? check : end, Math.max(0, Math.min(left, EXPIRY_CHECK_MS)));
    };
    if (expiresAt !== null) check();
    const stopListening = this.revoked.listen((revokedId) => revokedId === id && end());
    return () => {
      clearTimeout(timer);
      stopListening();
    };
  }

  createToken({
    role,
    mode,
    threadId,
    label,
  }: Omit<NewToken, "mode"> & Partial<Pick<Session, "mode">>): Grant {
    if (mode && role !== "agent") throw new Refusal("BAD_REQUEST", "Only an agent's token has a mode.");
    refuseConfinedOwner(role, threadId);
    const ownMode = mode ?? (role === "agent" && !threadId ? "read-only" : null);
    return this.grant({ role, label: label ?? `${role} token`, mode: ownMode, threadId: threadId ?? null });
  }

  /** A session for a device that another bridge vouches for. It has no token, so only that bridge can bring it in. */
  vouchedFor(id: string, label: string): Session {
    if (!this.list().some((session) => session.id === id)) this.grant({ id, role: "owner", label });
    this.store.markSeen(id);
    const { origin: _, ...session } = newSession({ id, role: "owner", label });
    return session;
  }

  /** A token that is no stored session, and so ends with this bridge unless the next one renews it. */
  lend(
    terms: SessionTerms,
    token: string = newToken(),
  ): { token: string; tokenHash: string; revoke(): void } {
    return { token, tokenHash: hash(token), revoke: this.renew(hash(token), terms) };
  }

  /** Returns the way to revoke it. */
  renew(tokenHash: string, terms: SessionTerms): () => void {
    const session = newSession({ ...terms, lastSeenAt: Number.MAX_SAFE_INTEGER });
    this.transient.set(tokenHash, session);
    return () => {
      if (this.transient.delete(tokenHash)) this.revoked.notify(session.id);
    };
  }

  createPairing({ role, threadId, expiresInMs }: NewPairing): {
    id: string;
    code: string;
    expiresAt: number;
  } {
    refuseConfinedOwner(role, threadId);
    const code = newSecret(16);
    const expiresAt = Date.now() + (expiresInMs ?? PAIRING_LIFETIME_MS);
    this.store.addPairing(hash(code), { role, threadId: threadId ?? null, expiresAt });
    this.changes.notify();
    return { id: hash(code), code, expiresAt };
  }

  /** A guest's access ends when their link would have. An owner's lasts until it is revoked. */
  pair(
    { code, label }: PairRequest,
    origin: string | undefined,
    address: string,
  ): Omit<PairResponse, "environmentId"> {
    this.guesses.refuseIfSpent(address);
    const pairing = this.store.takePairing(hash(code));
    if (!pairing) {
      this.guesses.count(address);
      throw new Refusal(
        "UNAUTHORIZED",
        "This link has been used already, or has expired. Each link works once.",
      );
    }
    const { role, threadId } = pairing;
    const expiresAt = role === "guest" ? pairing.expiresAt : null;
    const { token } = this.grant({ role, threadId, label, expiresAt, origin: origin ?? null });
    return { role, threadId, token };
  }

  list(): Session[] {
    return this.store.listSessions();
  }

  overview(): AccessOverview {
    const sessions = this.list().map((session) => ({ ...session, ...this.presence.of(session.id) }));
    return { sessions, links: this.store.listPairings() };
  }

  revoke(id: string): void {
    if (!this.store.removeSession(id) && !this.store.takePairing(id)) {
      throw new Refusal("NOT_FOUND", `No session has the id ${id}. "trestle access list" shows them.`);
    }
    this.revoked.notify(id);
    this.changes.notify();
  }

  private grant(terms: SessionTerms): Grant {
    const token = newToken();
    const session = newSession(terms);
    this.store.addSession(hash(token), session);
    this.changes.notify();
    return { id: session.id, token };
  }
}

function refuseConfinedOwner(role: Role, threadId: string | undefined): void {
  if (role === "owner" && threadId) {
    throw new Refusal("BAD_REQUEST", "An owner cannot be confined to one thread. Use the guest role.");
  }
}
