import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import type { Terminal } from "@trestle/protocol/terminal";
import {
  RECIPE_FILE,
  type Recipe,
  type Script,
  ScriptName,
  type TerminalScript,
} from "@trestle/protocol/workspace";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { Database } from "../../platform/database.ts";
import type { Projects } from "../../records/projects/projects.ts";
import { keysOf } from "../../records/threads/checkouts.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { TerminalEnd, Terminals } from "../../runtime/terminals/terminals.ts";
import { holderOf } from "../../workspace/checkouts.ts";
import { copyIgnored } from "../../workspace/git/copy-ignored.ts";
import { fingerprintOf, readRecipe, writeRecipe } from "./recipe.ts";

const LABELS: Record<TerminalScript, string> = { setup: "Setup", run: "Run" };
const FAILURE_LINES = 30;

interface StartOptions {
  consent?: string;
  /** Replaces one that is running, which is otherwise left to run. */
  again?: boolean;
}

/** A project's commands. They come with the repository, so none runs without consent. */
export class ProjectScripts {
  private readonly perThread = new KeyedQueue();

  constructor(
    private readonly conversations: Conversations,
    private readonly database: Database,
    private readonly projects: Projects,
    private readonly terminals: Terminals,
    private readonly threads: Threads,
    private readonly transcripts: Transcripts,
  ) {
    terminals.ended.listen((end) => end.purpose === "setup" && this.setupEnded(end));
  }

  recipe(projectId: string): Recipe {
    return readRecipe(this.projects.require(projectId).path);
  }

  /** The owner has just read and saved these commands, which is consent to them. */
  async save(projectId: string, recipe: Recipe): Promise<void> {
    const { path } = this.projects.require(projectId);
    writeRecipe(path, recipe);
    for (const name of ScriptName.options) {
      const command = recipe[name];
      if (command) this.allow(projectId, await fingerprintOf(name, command, path));
    }
  }

  async find(threadId: string, name: ScriptName): Promise<Script | null> {
    const { projectId, cwd } = this.threads.require(threadId);
    const command = this.recipe(projectId)[name];
    if (!command) return null;
    const fingerprint = await fingerprintOf(name, command, cwd);
    const sql = "SELECT 1 FROM script_consents WHERE project_id = ? AND fingerprint = ?";
    return {
      command,
      fingerprint,
      allowed: this.database.get(sql, projectId, fingerprint) !== undefined,
    };
  }

  /** `consent` is the fingerprint of the script that the user was shown. */
  async requireAllowed(threadId: string, name: ScriptName, consent?: string): Promise<Script> {
    const script = await this.find(threadId, name);
    if (!script)
      throw new Refusal("NOT_FOUND", `This project has no "${name}" command. Add one to its ${RECIPE_FILE}.`);
    if (consent === script.fingerprint) this.allow(this.threads.require(threadId).projectId, consent);
    else if (!script.allowed)
      throw new Refusal("FORBIDDEN", `The ${name} command is new or has changed. Review it, then allow it.`);
    return script;
  }

  start(threadId: string, name: TerminalScript, { consent, again }: StartOptions = {}): Promise<Terminal> {
    const { projects, terminals, threads } = this;
    return this.perThread.run(threadId, async () => {
      const { projectId } = threads.requireOpen(threadId);
      const previous = terminals.find(threadId, name);
      if (previous?.state === "running" && !again) return previous;
      const script = await this.requireAllowed(threadId, name, consent);
      const terminal = await terminals.open({
        threadId,
        purpose: name,
        label: LABELS[name],
        argv: ["/bin/sh", "-c", script.command],
        env: { TRESTLE_PROJECT_PATH: projects.require(projectId).path },
        replaces: previous?.id,
      });
      if (name === "setup") this.conversations.noteSetup(threadId, { setup: "running", setupProblem: null });
      return terminal;
    });
  }

  /** Comes before the agent starts. Returns what went wrong, for `setUp` to report once the thread exists. */
  async copyFiles(projectId: string, cwd: string): Promise<string | null> {
    try {
      const { id, path, repositories } = this.projects.require(projectId);
      const keys = keysOf({ id, repositories });
      for (const key of keys) {
        // A pattern that begins with no repository's folder is for each of them.
        const patterns = this.recipe(projectId).copy.flatMap((pattern) => {
          const holder = holderOf(keys, pattern) ?? { checkout: key, path: pattern };
          return holder.checkout === key ? holder.path : [];
        });
        const [from, to] = [join(path, key.repository), join(cwd, key.repository)];
        if (existsSync(to)) await copyIgnored(from, to, patterns);
      }
      return null;
    } catch (error) {
      return messageOf(error);
    }
  }

  /** Runs setup in a new worktree, or leaves it waiting for consent. A failure never costs the thread. */
  async setUp(threadId: string, copyProblem: string | null): Promise<void> {
    if (copyProblem !== null) return this.fail(threadId, `Setup failed. ${copyProblem}`);
    try {
      const script = await this.find(threadId, "setup");
      if (script?.allowed) await this.start(threadId, "setup");
      else this.conversations.noteSetup(threadId, { setup: script ? "needs-consent" : null });
    } catch (error) {
      this.fail(threadId, `Setup failed. ${messageOf(error)}`);
    }
  }

  /** Goes through all of it again, after a failure. */
  async retry(threadId: string): Promise<void> {
    const { projectId, cwd, worktree } = this.threads.requireOpen(threadId);
    this.dismiss(threadId);
    await this.setUp(threadId, worktree ? await this.copyFiles(projectId, cwd) : null);
  }

  /** A setup that is running goes on, but the agent no longer waits for it. */
  dismiss(threadId: string): void {
    const isRunning = this.threads.require(threadId).setup === "running";
    this.conversations.noteSetup(threadId, isRunning ? {} : { setup: null, setupProblem: null });
  }

  /** For the threads that the last bridge made, and died before it had begun their setup. */
  recover(): void {
    for (const { id } of this.threads.listBeforeSetup()) void this.setUp(id, null);
  }

  private allow(projectId: string, fingerprint: string): void {
    this.database.run("INSERT OR IGNORE INTO script_consents VALUES (?, ?)", projectId, fingerprint);
  }

  private setupEnded({ id, threadId, closed, exitCode }: TerminalEnd): void {
    if (closed || exitCode === 0) {
      this.conversations.noteSetup(threadId, { setup: null, setupProblem: null });
      return;
    }
    const text =
      exitCode === null
        ? "Setup was cut short: its terminal was lost."
        : `Setup failed with exit code ${exitCode}.`;
    this.fail(threadId, text, this.terminals.screens.readEnded(id, FAILURE_LINES));
  }

  private fail(threadId: string, text: string, detail?: string): void {
    this.transcripts.notice(threadId, { level: "error", text, detail: detail || undefined });
    this.conversations.noteSetup(threadId, { setup: "failed", setupProblem: text });
  }
}
