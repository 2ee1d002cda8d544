import { ErrorCode, host, RpcError, type SessionLaunch, serve } from "@trestle/plugin-sdk/sidecar";
import manifest from "../planeai-plugin.json" with { type: "json" };
import { answer } from "./agent.ts";
import { eraseTranscripts, type Message, Transcript } from "./transcript.ts";

interface Session {
  id: string;
  cwd: string;
  transcript: Transcript;
  /** The prompt being answered, and then those that wait. */
  prompts: string[];
  turn?: AbortController;
}

const sessions = new Map<string, Session>();

function open({ session_id: id, cwd }: SessionLaunch): Session {
  const session = sessions.get(id) ?? { id, cwd, transcript: new Transcript(id), prompts: [] };
  sessions.set(id, session);
  return session;
}

function find(id: string): Session {
  const session = sessions.get(id);
  // On this code the host resumes the session, and asks again.
  if (!session) throw new RpcError(ErrorCode.unknownSession, "There is no such session.");
  return session;
}

function say(session: Session, message: Message): void {
  host.sendEvent(session.id, session.transcript.add(message).seq, message);
}

/** A method must return at once, so the work goes on behind it. */
function send(session: Session, prompt: string): void {
  if (session.prompts.push(prompt) === 1) void work(session);
}

async function work(session: Session): Promise<void> {
  host.sendStatus(session.id, "busy");
  for (let prompt = session.prompts[0]; prompt !== undefined; prompt = session.prompts[0]) {
    say(session, { role: "user", text: prompt });
    session.turn = new AbortController();
    const { signal } = session.turn;
    const reply = await answer(prompt, { cwd: session.cwd, signal }).then(
      (text): Message => ({ role: "agent", text }),
      (error): Message => ({ role: "notice", text: signal.aborted ? "Interrupted" : String(error) }),
    );
    if (sessions.get(session.id) !== session) return;
    say(session, reply);
    session.prompts.shift();
  }
  host.sendStatus(session.id, "idle");
}

serve({
  manifest,
  methods: {
    transcript(params) {
      const { sessionId, after } = Object(params);
      return find(sessionId).transcript.pageAfter(Number(after));
    },
  },
  provider: {
    start(launch) {
      const session = open(launch);
      if (launch.initial_prompt) send(session, launch.initial_prompt);
    },
    resume: open,
    send: ({ session_id, text }) => send(find(session_id), text),
    interrupt: ({ session_id }) => find(session_id).turn?.abort(),
    stop({ session_id, reason }) {
      sessions.get(session_id)?.turn?.abort();
      sessions.delete(session_id);
      if (reason === "destroy") eraseTranscripts((id) => id === session_id);
    },
    reconcile: (known) =>
      eraseTranscripts((id) => !sessions.has(id) && !known.sessions.some((one) => one.session_id === id)),
  },
});
