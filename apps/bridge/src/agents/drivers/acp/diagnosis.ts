import { stripVTControlCharacters } from "node:util";
import { RequestError } from "@agentclientprotocol/sdk";
import { messageOf } from "@trestle/protocol/refusal";
import { settlesWithin } from "@trestle/system/deadline";
import type { ProcessGroup } from "@trestle/system/process-groups";
import { ZodError, z } from "zod";
import { AgentFailure } from "../../driver.ts";
import type { Definition } from "../../providers/definition.ts";

const AUTH_REQUIRED = -32000;
// Gemini passes on the HTTP status of its model service.
const UNAUTHORIZED = 401;
const STDERR_CHARACTERS = 2000;
// A broken pipe is noticed just before the exit that caused it.
const EXIT_NOTICE_MS = 300;

export function isSignInRefusal(error: RequestError): boolean {
  return error.code === AUTH_REQUIRED || error.code === UNAUTHORIZED;
}

/** Says why a request to an agent failed, in words that its user can act on. */
export class Diagnosis {
  private stderr = "";

  constructor(
    private readonly group: ProcessGroup,
    private readonly definition: Definition,
  ) {
    group.child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.stderr = (this.stderr + text).slice(-STDERR_CHARACTERS);
    });
  }

  async explain<Result>(request: () => Promise<Result>, deadlineMs?: number): Promise<Result> {
    const result = request();
    if (deadlineMs !== undefined && !(await settlesWithin(result, deadlineMs))) {
      await this.group.end(0);
      throw this.failure(
        `did not answer within ${deadlineMs / 1000} seconds. Check that its command starts an ACP agent.`,
      );
    }
    try {
      return await result;
    } catch (error) {
      throw await this.diagnose(error);
    }
  }

  private async diagnose(error: unknown): Promise<AgentFailure> {
    if (error instanceof RequestError) {
      if (isSignInRefusal(error)) return this.signedOut(error);
      const detail =
        error.data == null ? "" : JSON.stringify(error.data, null, 2).slice(0, STDERR_CHARACTERS);
      return this.failure(`reported an error: ${error.message}`, detail);
    }
    if (error instanceof ZodError)
      return this.failure("gave an answer that is not valid ACP.", z.prettifyError(error));
    if (!(await settlesWithin(this.group.ended, EXIT_NOTICE_MS)))
      return this.failure(`failed: ${messageOf(error)}`);
    return this.failure(`${(await this.group.ended).reason}. The next message starts it again.`);
  }

  private signedOut(error: RequestError): AgentFailure {
    const { label, signIn } = this.definition;
    const fix = signIn
      ? "Sign in with this command, in a terminal on the machine that runs Trestle"
      : "Sign in with its own program";
    const text = `${label} is not signed in. ${fix}, then try again. Your message is kept.`;
    return new AgentFailure("signed-out", { text, command: signIn, detail: error.message });
  }

  private failure(
    predicate: string,
    detail: string = stripVTControlCharacters(this.stderr).trim(),
  ): AgentFailure {
    return new AgentFailure("failed", {
      text: `${this.definition.label} ${predicate}`,
      detail: detail || undefined,
    });
  }
}
