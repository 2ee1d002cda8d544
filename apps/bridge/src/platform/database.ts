import { Refusal } from "@trestle/protocol/refusal";
import { errorCode } from "@trestle/system/files";
import type Sqlite from "better-sqlite3";
import { openSqlite } from "./sqlite.ts";

type Parameters = (string | number | null | object)[];

/**
 * The home's one SQLite database. A commit is on the disk when it returns, unless it was made by `unsynced`.
 * Statements are prepared on first use, which keeps start-up short.
 */
export class Database {
  private readonly sqlite: Sqlite.Database;
  private readonly statements = new Map<string, Sqlite.Statement>();
  private readonly awaitingCommit: (() => void)[] = [];
  private readonly undoing: (() => void)[] = [];
  private runningCommitted = false;

  constructor(
    readonly path: string,
    migrations: readonly string[],
  ) {
    this.sqlite = openSqlite(path);
    try {
      this.migrate(migrations);
    } catch (error) {
      this.sqlite.close();
      if (errorCode(error) !== "SQLITE_NOTADB" && errorCode(error) !== "SQLITE_CORRUPT") throw error;
      throw new Refusal(
        "PRECONDITION_FAILED",
        `${path} is damaged. Restore it from a backup, or move it away to start afresh.`,
      );
    }
  }

  get<Row>(sql: string, ...parameters: Parameters): Row | undefined {
    return this.prepare(sql).get(...parameters) as Row | undefined;
  }

  all<Row>(sql: string, ...parameters: Parameters): Row[] {
    return this.prepare(sql).all(...parameters) as Row[];
  }

  /** For a reader that may stop early. It must do so before it runs another statement. */
  each<Row>(sql: string, ...parameters: Parameters): Iterable<Row> {
    return this.prepare(sql).iterate(...parameters) as Iterable<Row>;
  }

  /** Returns how many rows changed. */
  run(sql: string, ...parameters: Parameters): number {
    return this.prepare(sql).run(...parameters).changes;
  }

  transaction<Result>(work: () => Result): Result {
    try {
      return this.commit(work);
    } finally {
      this.runCommitted();
    }
  }

  /**
   * A transaction that does not wait for the disk, for streamed text and the like. It outlasts a crash, but a power
   * cut may lose it until the next synced commit. Inside another transaction, it is as synced as that one.
   */
  unsynced<Result>(work: () => Result): Result {
    if (this.sqlite.inTransaction) return this.transaction(work);
    this.sqlite.exec("PRAGMA synchronous = NORMAL");
    try {
      return this.commit(work);
    } finally {
      this.sqlite.exec("PRAGMA synchronous = FULL");
      this.runCommitted();
    }
  }

  /** Runs once the outermost transaction has committed, or now if there is none. A rollback drops it. */
  afterCommit(action: () => void): void {
    this.awaitingCommit.push(action);
    this.runCommitted();
  }

  /** For what is kept in memory beside the rows. It runs if this transaction, or one around it, is rolled back. */
  afterRollback(undo: () => void): void {
    if (this.sqlite.inTransaction) this.undoing.push(undo);
  }

  close(): void {
    this.sqlite.close();
  }

  private commit<Result>(work: () => Result): Result {
    const earlier = this.awaitingCommit.length;
    const earlierUndoing = this.undoing.length;
    try {
      return this.sqlite.transaction(work)();
    } catch (error) {
      this.awaitingCommit.length = earlier;
      for (const undo of this.undoing.splice(earlierUndoing).reverse()) undo();
      throw error;
    } finally {
      if (!this.sqlite.inTransaction) this.undoing.length = 0;
    }
  }

  /** In the order of their commits: what an action commits waits behind those that are due already. */
  private runCommitted(): void {
    if (this.sqlite.inTransaction || this.runningCommitted) return;
    this.runningCommitted = true;
    try {
      while (this.awaitingCommit.length > 0) this.awaitingCommit.shift()?.();
    } finally {
      this.runningCommitted = false;
    }
  }

  private prepare(sql: string): Sqlite.Statement {
    const statement = this.statements.get(sql) ?? this.sqlite.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  private migrate(migrations: readonly string[]): void {
    const version = Number(this.sqlite.pragma("user_version", { simple: true }));
    if (version > migrations.length) {
      throw new Refusal(
        "PRECONDITION_FAILED",
        `${this.path} was written by a newer Trestle and is left untouched. Update Trestle, or pass --home to use another folder.`,
      );
    }
    // On macOS, only `fullfsync` gets past the drive's own cache.
    this.sqlite.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON");
    // The system caches the file too.
    this.sqlite.exec("PRAGMA foreign_keys = ON; PRAGMA cache_size = -2000");
    if (version === migrations.length) return;
    this.transaction(() => {
      for (const migration of migrations.slice(version)) this.sqlite.exec(migration);
      this.sqlite.pragma(`user_version = ${migrations.length}`);
    });
    // Gives back to the disk what the migrations have freed.
    if (version > 0) this.sqlite.exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
  }
}
