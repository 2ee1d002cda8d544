import type { SignInMethod, SignInPage } from "@trestle/protocol/agent-setup";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import type { Terminal } from "@trestle/protocol/terminal";
import { Changes } from "@trestle/system/changes";
import type { ProcessGroups } from "@trestle/system/process-groups";
import type { Authentication } from "../../agents/drivers/acp/authentication.ts";
import type { Providers } from "../../agents/providers/providers.ts";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import { signInFolderOf } from "../../runtime/sandbox/agent-needs.ts";
import type { Terminals } from "../../runtime/terminals/terminals.ts";

const METHODS_DEADLINE_MS = 120_000;
const SIGN_IN_DEADLINE_MS = 15 * 60_000;

/** Signs a thread's agent in by one of its own methods, and goes on with the messages that waited for that. */
export class SignIns {
  /** Carries the id of a thread whose page to visit has changed. */
  readonly changes = new Changes<string>();
  private readonly attempts = new Map<string, { abort: AbortController; page?: SignInPage }>();

  constructor(
    private readonly conversations: Conversations,
    private readonly processes: ProcessGroups,
    private readonly providers: Providers,
    private readonly terminals: Terminals,
    private readonly threads: Threads,
    private readonly transcripts: Transcripts,
  ) {
    terminals.ended.listen(({ id, threadId, purpose, exitCode, closed }) => {
      const provider = threads.find(threadId)?.provider;
      if (purpose !== "sign-in" || exitCode !== 0 || closed || !provider) return;
      this.goOn(provider);
      // Its screen may hold a code or a key.
      terminals.close(id).catch(() => {});
    });
  }

  methods(threadId: string): Promise<SignInMethod[]> {
    return this.withAgent(threadId, AbortSignal.timeout(METHODS_DEADLINE_MS), ({ methods }) =>
      methods.map(({ terminal: _, ...method }) => method),
    );
  }

  pageFor(threadId: string): SignInPage | null {
    return this.attempts.get(threadId)?.page ?? null;
  }

  /** Resolves once the agent is signed in, or else with the terminal in which the user goes on. */
  async signIn(threadId: string, methodId: string, key: string | undefined): Promise<Terminal | null> {
    const { provider } = this.threads.requireActive(threadId);
    this.cancel(threadId);
    const attempt: { abort: AbortController; page?: SignInPage } = { abort: new AbortController() };
    this.attempts.set(threadId, attempt);
    const timer = setTimeout(() => attempt.abort.abort(), SIGN_IN_DEADLINE_MS);
    const showPage = (page: SignInPage): void => {
      attempt.page = page;
      this.changes.notify(threadId);
    };
    try {
      const terminal = await this.withAgent(
        threadId,
        attempt.abort.signal,
        async ({ methods, authenticate }, own) => {
          const method = methods.find(({ id }) => id === methodId);
          if (!method) throw new Error(`It has no method "${methodId}".`);
          if (method.terminal) return { argv: method.terminal.argv, env: { ...own, ...method.terminal.env } };
          this.providers.keepKey(provider, await authenticate(methodId, key, showPage));
          return null;
        },
      );
      if (!terminal) this.goOn(provider);
      const replaces = this.terminals.find(threadId, "sign-in")?.id;
      return (
        terminal &&
        (await this.terminals.open({ ...terminal, threadId, purpose: "sign-in", label: "Sign in", replaces }))
      );
    } finally {
      clearTimeout(timer);
      if (this.attempts.get(threadId) === attempt) this.cancel(threadId);
    }
  }

  cancel(threadId: string): void {
    this.attempts.get(threadId)?.abort.abort();
    this.attempts.delete(threadId);
    this.changes.notify(threadId);
  }

  close(): void {
    for (const threadId of this.attempts.keys()) this.cancel(threadId);
  }

  private async withAgent<Result>(
    threadId: string,
    signal: AbortSignal,
    use: (authentication: Authentication, own: NodeJS.ProcessEnv) => Result | Promise<Result>,
  ): Promise<Result> {
    const thread = this.threads.requireActive(threadId);
    const { provider, kind } = thread;
    if (kind !== "acp") throw new Refusal("BAD_REQUEST", "This agent signs in by itself.");
    try {
      const { definition, program, inherited, env: own } = await this.providers.commandOf(provider, {});
      const env = { ...inherited, ...own };
      const { withAuthentication } = await import("../../agents/drivers/acp/authentication.ts");
      const command = { argv: [program, ...(definition.args ?? [])], cwd: signInFolderOf(thread), env };
      return await withAuthentication(this.processes, command, signal, (authentication) =>
        use(authentication, own),
      );
    } catch (error) {
      const reason = signal.aborted ? "It was cancelled, or took too long." : messageOf(error);
      throw new Refusal("PRECONDITION_FAILED", `The agent was not signed in. ${reason}`);
    }
  }

  private goOn(provider: string): void {
    this.providers.noteSignIn(provider, true);
    for (const thread of this.threads.list()) {
      if (thread.provider !== provider || thread.halt !== "failed" || thread.status !== "active") continue;
      const last = this.transcripts.page(thread.id).items.at(-1)?.body;
      if (last?.type === "notice" && last.remedy === "sign-in") this.conversations.resume(thread.id);
    }
  }
}
