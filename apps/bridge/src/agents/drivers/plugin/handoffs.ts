import type { Terminal } from "@trestle/protocol/terminal";
import { Changes } from "@trestle/system/changes";
import type { Logger } from "../../../platform/log.ts";
import type { Access } from "../../../records/sessions/access.ts";
import type { Threads } from "../../../records/threads/threads.ts";
import type { Transcripts } from "../../../records/transcript/transcripts.ts";
import type { TerminalEnd, Terminals } from "../../../runtime/terminals/terminals.ts";
import type { ThreadVariables } from "../../../runtime/variables.ts";

const LAST_LINES = 20;
const ENDED_BY_CTRL_C = 130;

/** A thread is handed off for as long as this terminal of its runs, so that state outlives the bridge with it. */
export class Handoffs {
  /** Carries the id of a thread whose terminal has ended. */
  readonly returned = new Changes<string>();

  constructor(
    private readonly access: Access,
    private readonly terminals: Terminals,
    private readonly threads: Threads,
    private readonly transcripts: Transcripts,
    private readonly variables: ThreadVariables,
    private readonly log: Logger,
  ) {
    terminals.ended.listen((end) => end.purpose === "handoff" && this.takeBack(end));
  }

  find(threadId: string): Terminal | undefined {
    return this.terminals.list(threadId).find(isHandoff);
  }

  async open(threadId: string, argv: string[], label: string): Promise<Terminal> {
    const { access, terminals, threads, variables } = this;
    // It is still the agent, with the agent's rights. The token is a stored one, and ends with the terminal.
    const session = access.createToken({ role: "agent", threadId, label: threads.require(threadId).title });
    try {
      const env = await variables.forAgent(threadId, session.token);
      return await terminals.open({ threadId, purpose: "handoff", argv, label, env, sessionId: session.id });
    } catch (error) {
      access.revoke(session.id);
      throw error;
    }
  }

  async close(threadId: string): Promise<void> {
    const terminal = this.find(threadId);
    if (terminal) await this.terminals.close(terminal.id);
  }

  private takeBack({ id, threadId, closed, exitCode, program }: TerminalEnd): void {
    const { log, terminals, transcripts } = this;
    this.returned.notify(threadId);
    if (closed) return;
    // The tab is about to close, and with it the only word of what went wrong.
    if (exitCode && exitCode !== ENDED_BY_CTRL_C) {
      const detail = terminals.screens.readEnded(id, LAST_LINES).trim() || undefined;
      const text = `In the terminal, ${program} exited with code ${exitCode}.`;
      transcripts.notice(threadId, { level: "warning", text, detail });
    }
    terminals
      .close(id)
      .catch((error: unknown) => log.warn({ err: error }, "could not close a handoff's tab"));
  }
}

const isHandoff = ({ purpose, state }: Terminal): boolean => purpose === "handoff" && state === "running";
