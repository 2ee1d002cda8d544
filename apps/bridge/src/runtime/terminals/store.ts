import type { Remains } from "@trestle/keeper/protocol";
import type { Terminal } from "@trestle/protocol/terminal";
import type { Database } from "../../platform/database.ts";

export interface StoredTerminal extends Terminal {
  /** Kept for a restart. Clients never see it, since it can hold a prompt or a secret. */
  argv: string[];
  /** The session whose token the program was given, and which ends with it. */
  sessionId: string | null;
}

type Row = Omit<StoredTerminal, "argv"> & { argv: string };

const SELECT = `
  SELECT id, thread_id AS threadId, purpose, label, program, place, pid, state, exit_code AS exitCode, argv,
    session_id AS sessionId
  FROM terminals`;

const toTerminal = (row: Row): StoredTerminal => ({ ...row, argv: JSON.parse(row.argv) as string[] });

export class TerminalStore {
  constructor(private readonly database: Database) {}

  find(id: string): StoredTerminal | undefined {
    const row = this.database.get<Row>(`${SELECT} WHERE id = ?`, id);
    return row && toTerminal(row);
  }

  list(threadId?: string): StoredTerminal[] {
    const rows = threadId
      ? this.database.all<Row>(`${SELECT} WHERE thread_id = ? ORDER BY rowid`, threadId)
      : this.database.all<Row>(`${SELECT} ORDER BY rowid`);
    return rows.map(toTerminal);
  }

  running(): StoredTerminal[] {
    return this.database.all<Row>(`${SELECT} WHERE state = 'running'`).map(toTerminal);
  }

  save(terminal: StoredTerminal): void {
    this.database.run(
      `INSERT INTO terminals (id, thread_id, purpose, label, program, place, pid, state, exit_code, argv, session_id)
       VALUES (:id, :threadId, :purpose, :label, :program, :place, :pid, :state, :exitCode, :argv, :sessionId)
       ON CONFLICT (id) DO UPDATE SET label = :label, program = :program, place = :place, pid = :pid,
         state = :state, exit_code = :exitCode, argv = :argv, session_id = :sessionId`,
      { ...terminal, argv: JSON.stringify(terminal.argv) },
    );
  }

  remains(id: string): Remains | null {
    const row = this.database.get<{ remains: string | null }>(
      "SELECT remains FROM terminals WHERE id = ?",
      id,
    );
    return row?.remains ? (JSON.parse(row.remains) as Remains) : null;
  }

  saveRemains(id: string, remains: Remains | null): void {
    this.database.run(
      "UPDATE terminals SET remains = ? WHERE id = ?",
      remains && JSON.stringify(remains),
      id,
    );
  }

  remove(id: string): void {
    this.database.run("DELETE FROM terminals WHERE id = ?", id);
  }
}
