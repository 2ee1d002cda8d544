import { messageOf } from "@trestle/protocol/refusal";
import { ZodError, z } from "zod";
import { isDiskFull } from "../../../platform/full-disk.ts";
import { failure } from "./diagnosis.ts";
import type { Exit, Frame, RpcId, Unreadable } from "./frames.ts";
import type { Prompts } from "./prompts.ts";
import type { AgentRequests } from "./requests.ts";
import type { Outcome, Session } from "./session.ts";
import type { Updates } from "./updates.ts";

const INVALID_REQUEST = -32600;
const SHOWN_CHARACTERS = 1000;

/** Takes each frame to the part that it is for. One that cannot be read is told of, and nothing waits for it. */
export class Dispatch {
  constructor(
    private readonly session: Session,
    private readonly updates: Updates,
    private readonly requests: AgentRequests,
    private readonly prompts: Prompts,
  ) {}

  receive(frame: Exclude<Frame, Exit>): void {
    if (frame.type === "unreadable") return void this.giveUp(frame);
    if (frame.type === "response")
      return void this.answer(frame.id, frame.error ? { error: frame.error } : { result: frame.result });
    const { method, params } = frame;
    try {
      if (frame.type === "request") return void this.requests.receive(frame.id, method, params);
      this.requests.hear(method, params);
      this.updates.receive(method, params);
    } catch (error) {
      if (isDiskFull(error)) throw error;
      const fault = error instanceof ZodError ? z.prettifyError(error) : messageOf(error);
      const text = `${fault}\n${JSON.stringify(params ?? null).slice(0, SHOWN_CHARACTERS)}`;
      const id = frame.type === "request" ? frame.id : undefined;
      this.giveUp({
        type: "unreadable",
        what: "a message that is not valid ACP",
        text: `${method}\n${text}`,
        id,
        isRequest: true,
      });
    }
  }

  private answer(id: RpcId, outcome: Outcome): void {
    const { state } = this.session;
    if (id === state.prompt) this.prompts.answered(outcome);
    else if (id === state.steering?.call) this.prompts.steeringAnswered(outcome);
    else this.session.answered(id, outcome);
  }

  private giveUp({ what, text, id, isRequest }: Unreadable): void {
    const { session } = this;
    const { provider } = session.state;
    if (id !== undefined && !isRequest)
      return void this.answer(id, { failure: failure(provider, `answered with ${what}.`, text) });
    const fate = id === undefined ? "It was left out" : "It was a request, and has been refused";
    session.complain({ level: "warning", text: `${provider.label} sent ${what}. ${fate}.`, detail: text });
    if (id !== undefined)
      session.respond(id, { error: { code: INVALID_REQUEST, message: `Trestle cannot read ${what}.` } });
  }
}
