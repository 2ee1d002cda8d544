import type { Session, UnusedLink } from "@trestle/protocol/access";
import type { Database } from "../../platform/database.ts";
import { isDiskFull } from "../../platform/full-disk.ts";

export interface StoredSession extends Session {
  /** The origin of the page that paired. Null for a token that is not for a browser. */
  origin: string | null;
}

export type Pairing = Omit<UnusedLink, "id">;

const SESSION = `id, role, label, thread_id AS threadId, mode, expires_at AS expiresAt, last_seen_at AS lastSeenAt`;
const UNEXPIRED = "(expires_at IS NULL OR expires_at > ?)";

export class AccessStore {
  constructor(private readonly database: Database) {}

  addSession(tokenHash: string, session: StoredSession): void {
    this.database.run(
      `INSERT INTO sessions (id, token_hash, role, label, thread_id, mode, origin, expires_at)
       VALUES (:id, :tokenHash, :role, :label, :threadId, :mode, :origin, :expiresAt)`,
      { ...session, tokenHash },
    );
  }

  findSession(tokenHash: string): StoredSession | undefined {
    const sql = `SELECT ${SESSION}, origin FROM sessions WHERE token_hash = ? AND ${UNEXPIRED}`;
    return this.database.get(sql, tokenHash, Date.now());
  }

  listSessions(): Session[] {
    return this.database.all(`SELECT ${SESSION} FROM sessions WHERE ${UNEXPIRED} ORDER BY rowid`, Date.now());
  }

  markSeen(id: string): void {
    try {
      this.database.run("UPDATE sessions SET last_seen_at = ? WHERE id = ?", Date.now(), id);
    } catch (error) {
      // A full disk must not lock out the user who comes to free it.
      if (!isDiskFull(error)) throw error;
    }
  }

  removeSession(id: string): boolean {
    return this.database.run("DELETE FROM sessions WHERE id = ?", id) > 0;
  }

  addPairing(codeHash: string, pairing: Pairing): void {
    this.database.run("DELETE FROM pairings WHERE expires_at <= ?", Date.now());
    this.database.run("INSERT INTO pairings VALUES (:codeHash, :role, :threadId, :expiresAt)", {
      ...pairing,
      codeHash,
    });
  }

  /** A link's id is its code's hash, from which the code cannot be had. */
  listPairings(): UnusedLink[] {
    return this.database.all(
      `SELECT code_hash AS id, role, thread_id AS threadId, expires_at AS expiresAt FROM pairings
       WHERE expires_at > ? ORDER BY rowid`,
      Date.now(),
    );
  }

  takePairing(codeHash: string): Pairing | undefined {
    return this.database.get(
      `DELETE FROM pairings WHERE code_hash = ? AND expires_at > ?
       RETURNING role, thread_id AS threadId, expires_at AS expiresAt`,
      codeHash,
      Date.now(),
    );
  }
}
