import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import type { Failure } from "../../driver.ts";
import type { Dialect } from "./dialects/dialect.ts";
import type { Exit, RpcError } from "./frames.ts";
import { Moment } from "./messages.ts";
import type { AgentState } from "./state.ts";

// Says why a call to an agent failed, in words that its user can act on.

type Provider = AgentState["provider"];

const AUTH_REQUIRED = -32000;
// Gemini passes on the HTTP status of its model service.
const UNAUTHORIZED = 401;
const TOO_MANY_REQUESTS = 429;
const LIMIT_WORDS =
  /rate.?limit|usage limit|too many requests|quota (is )?(exceeded|exhausted)|exhausted your/i;
const QUOTED_MESSAGE = /"message"\s*:\s*"((?:[^"\\]|\\.)+)"/;
const DETAIL_CHARACTERS = 2000;

const ErrorData = z.object({ message: z.string().optional(), resetsAt: Moment.optional().catch(undefined) });

export function failure({ label }: Provider, predicate: string, detail = ""): Failure {
  return { reason: "failed", advice: { text: `${label} ${predicate}`, detail: detail || undefined } };
}

export function exitFailure(provider: Provider, { reason, stderr }: Exit): Failure {
  return failure(
    provider,
    `${reason}. The next message starts it again.`,
    stripVTControlCharacters(stderr).trim(),
  );
}

export function invalidAnswer(provider: Provider, error: z.ZodError): Failure {
  return failure(provider, "gave an answer that is not valid ACP.", z.prettifyError(error));
}

export function refusalFailure(provider: Provider, dialect: Dialect, error: RpcError): Failure {
  const { label, signIn } = provider;
  if (error.code === AUTH_REQUIRED || error.code === UNAUTHORIZED) {
    const fix = signIn
      ? "Sign in from the app, or run this command where Trestle runs and try again"
      : "Sign in from the app or with its own program";
    const text = `${label} is not signed in. ${fix}. Your message is kept.`;
    return {
      reason: "signed-out",
      advice: { text, command: signIn, remedy: "sign-in", detail: error.message },
      unsent: true,
    };
  }
  const { message = error.message, resetsAt = dialect.resetIn?.(message) } =
    ErrorData.safeParse(error.data).data ?? {};
  // Agents often pass on their model service's JSON as it came.
  const cause = QUOTED_MESSAGE.exec(message)?.[1] ?? message.replace(/^Internal error: /, "");
  const data = error.data == null ? "" : JSON.stringify(error.data, null, 2);
  const detail = [cause !== error.message && error.message, data]
    .filter(Boolean)
    .join("\n")
    .slice(0, DETAIL_CHARACTERS);
  const isLimit = error.code === TOO_MANY_REQUESTS || dialect.isLimit?.(error) || LIMIT_WORDS.test(message);
  if (!isLimit) return failure(provider, `reported an error: ${cause}`, detail);
  return { ...failure(provider, `has reached a usage limit: ${cause}`, detail), reason: "limited", resetsAt };
}
