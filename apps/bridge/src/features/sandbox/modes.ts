import type { Thread, ThreadSettings } from "@trestle/protocol/thread";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { Sandboxes } from "../../runtime/sandbox/sandboxes.ts";
import type { Terminals } from "../../runtime/terminals/terminals.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import type { Checks } from "../checks/checks.ts";
import type { ProjectScripts } from "../setup/scripts.ts";

const ENTERED = "From here on, the agent and this thread's commands run in a sandbox.";
const LEFT =
  "The sandbox is off. From here on, what the agent has written in its worktree runs with your rights, settings and ignored files included.";

/** Changes a thread's settings. A program cannot be moved into a sandbox or out of one, so for that they all start again. */
export class ModeChanges {
  private readonly perThread = new KeyedQueue();

  constructor(
    private readonly checkouts: Checkouts,
    private readonly checks: Checks,
    private readonly conversations: Conversations,
    private readonly sandboxes: Sandboxes,
    private readonly scripts: ProjectScripts,
    private readonly terminals: Terminals,
    private readonly threads: Threads,
    private readonly transcripts: Transcripts,
  ) {}

  configure(threadId: string, settings: ThreadSettings): Promise<void> {
    return this.perThread.run(threadId, async () => {
      const thread = this.threads.require(threadId);
      const mode = settings.mode ?? thread.mode;
      if ((mode === "sandboxed") === (thread.mode === "sandboxed"))
        this.conversations.configure(threadId, settings);
      else await this.cross({ ...thread, mode }, settings);
    });
  }

  private async cross(thread: Thread, settings: ThreadSettings): Promise<void> {
    const { conversations, sandboxes, terminals } = this;
    const { id } = thread;
    const enters = thread.mode === "sandboxed";
    conversations.requireFitsMode(thread);
    if (enters) await sandboxes.tools();
    const running = (["setup", "run"] as const).filter(
      (name) => terminals.find(id, name)?.state === "running",
    );
    await conversations.restartAround(id, () =>
      this.checkouts.exclusively(id, async () => {
        this.checks.stop(id);
        const server = running.includes("run") && terminals.find(id, "run");
        if (server) await terminals.stop(server.id);
        await (enters ? sandboxes.enter(id) : sandboxes.leave(id));
        conversations.configure(id, settings);
        this.transcripts.notice(
          id,
          enters ? { level: "info", text: ENTERED } : { level: "warning", text: LEFT },
        );
      }),
    );
    // One that has changed needs consent again, and stays stopped.
    for (const name of running)
      await this.scripts
        .start(id, name, { again: true })
        .catch(() => terminals.stop(terminals.find(id, name)?.id ?? ""));
  }
}
