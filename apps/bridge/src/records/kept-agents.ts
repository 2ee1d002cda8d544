import type { Database } from "../platform/database.ts";

/** All that a new bridge needs to go on with an agent whose process the keeper holds. */
export interface KeptAgent {
  threadId: string;
  /** The keeper's name for the process. */
  processId: string;
  tokenHash: string;
  /** How many of its lines have had their effects stored. */
  heard: number;
  /** How many lines have been written for it. */
  told: number;
  /** Its driver's, as JSON. */
  state: string;
}

export interface AgentInput {
  number: number;
  line: string;
}

export class KeptAgents {
  constructor(readonly database: Database) {}

  list(): KeptAgent[] {
    return this.database.all(
      "SELECT thread_id AS threadId, process_id AS processId, token_hash AS tokenHash, heard, told, state FROM kept_agents",
    );
  }

  add(agent: KeptAgent): void {
    this.remove(agent.threadId);
    const sql = "INSERT INTO kept_agents VALUES (:threadId, :processId, :tokenHash, :heard, :told, :state)";
    this.database.run(sql, agent);
  }

  update({ threadId, heard, told, state }: KeptAgent): void {
    const sql = "UPDATE kept_agents SET heard = ?, told = ?, state = ? WHERE thread_id = ?";
    this.database.run(sql, heard, told, state, threadId);
  }

  remove(threadId: string): void {
    this.database.run("DELETE FROM kept_agents WHERE thread_id = ?", threadId);
  }

  /** The lines that the keeper may not have had, in order. */
  input(threadId: string): AgentInput[] {
    const sql = "SELECT number, line FROM kept_agent_input WHERE thread_id = ? ORDER BY number";
    return this.database.all(sql, threadId);
  }

  addInput(threadId: string, { number, line }: AgentInput): void {
    this.database.run("INSERT INTO kept_agent_input VALUES (?, ?, ?)", threadId, number, line);
  }

  removeInput(threadId: string, upTo: number): void {
    this.database.run("DELETE FROM kept_agent_input WHERE thread_id = ? AND number <= ?", threadId, upTo);
  }
}
