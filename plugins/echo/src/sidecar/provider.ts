import { ErrorCode, type Provider, RpcError } from "@trestle/plugin-sdk/sidecar";
import type { Page } from "../model.ts";
import { Session } from "./session.ts";
import { eraseSession, storedSessions } from "./transcript.ts";

/** Those that this process drives. */
const sessions = new Map<string, Session>();

function drive(id: string): Session {
  const session = sessions.get(id) ?? new Session(id);
  sessions.set(id, session);
  return session;
}

/** For this error, the host resumes the session and asks again. */
function driven(id: string): Session {
  const session = sessions.get(id);
  if (!session) throw new RpcError(ErrorCode.unknownSession, "There is no such session.");
  return session;
}

export const provider: Provider = {
  start({ session_id, initial_prompt }) {
    const session = drive(session_id);
    if (initial_prompt) session.send(initial_prompt);
  },
  resume: ({ session_id, handed_off }) => drive(session_id).resume(handed_off),
  send: ({ session_id, text }) => driven(session_id).send(text),
  interrupt: ({ session_id }) => driven(session_id).interrupt(),
  stop({ session_id, reason }) {
    sessions.get(session_id)?.stop();
    sessions.delete(session_id);
    if (reason === "destroy") eraseSession(session_id);
  },
  handoff: ({ session_id }) => ({ argv: driven(session_id).handOff() }),
  handback: ({ session_id }) => sessions.get(session_id)?.handBack(),
  reconcile({ sessions: existing }) {
    const kept = new Set([...sessions.keys(), ...existing.map(({ session_id }) => session_id)]);
    for (const id of storedSessions()) if (!kept.has(id)) eraseSession(id);
  },
};

export function transcriptPage(params: unknown): Page {
  const { session_id, after = 0 } = Object(params);
  return driven(String(session_id)).transcript.page(Number(after));
}
