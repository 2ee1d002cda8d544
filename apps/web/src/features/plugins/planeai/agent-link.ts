import type { AgentRequest } from "@trestle/protocol/planeai-frame";
import {
  type AgentAnswer,
  type AgentEvents,
  PLUGIN_PROMPT_BYTES,
  PROMPT_TOO_LARGE,
} from "@trestle/protocol/plugin-agent";
import { messageOf } from "@trestle/protocol/refusal";
import { type Accessor, createSignal, onCleanup } from "solid-js";
import { useEnvironment } from "../../../client/context.ts";

const OFFLINE: AgentAnswer = { code: "not_running", message: "Trestle is offline." };

/** Between a thread's frame and its agent in a plugin's sidecar. */
export interface AgentLink {
  /** Counts the times that the agent has been resumed for this page. Each needs a new frame, and 0 has none. */
  openings: Accessor<number>;
  /** Why it could not be resumed. */
  problem: Accessor<string | undefined>;
  open(): Promise<void>;
  ask(request: AgentRequest, text?: string): Promise<AgentAnswer>;
  /** Sets the frame that gets the events. */
  deliverTo(deliver: (events: string[]) => void): void;
}

/** It follows the events before the agent is resumed and the frame is made, so that a snapshot leaves no gap. */
export function createAgentLink(threadId: string, onHandedOff: () => void): AgentLink {
  const { api, state } = useEnvironment();
  const [openings, setOpenings] = createSignal(0);
  const [problem, setProblem] = createSignal<string>();
  let deliver = (_: string[]): void => {};
  let attempts = 0;

  const reach = async (request: () => Promise<AgentAnswer>): Promise<AgentAnswer> =>
    state() === "offline"
      ? OFFLINE
      : request().catch(
          (error: unknown): AgentAnswer => ({ code: "not_running", message: messageOf(error) }),
        );

  const open = async (): Promise<void> => {
    const attempt = ++attempts;
    setProblem();
    const refusal = await reach(() => api.pluginAgents.open.mutate({ threadId }));
    if (attempt !== attempts) return;
    if (refusal) setProblem(refusal.message);
    else setOpenings(attempt);
  };

  const onData = ({ data: { fresh, events } }: { data: AgentEvents }): void => {
    if (fresh) void open();
    else deliver(events);
  };
  const onError = (error: unknown): void => void setProblem(messageOf(error));
  onCleanup(api.pluginAgents.follow.subscribe({ threadId }, { onData, onError }).unsubscribe);

  return {
    openings,
    problem,
    open,
    deliverTo(latest) {
      deliver = latest;
    },
    async ask(request, text = "") {
      // The bridge measures it exactly. This keeps a huge one from costing the connection.
      if (text.length > PLUGIN_PROMPT_BYTES) return { code: "prompt_too_large", message: PROMPT_TOO_LARGE };
      const refusal = await reach(() =>
        request === "send"
          ? api.pluginAgents.send.mutate({ threadId, text })
          : api.pluginAgents[request].mutate({ threadId }),
      );
      if (request === "handOff" && !refusal) onHandedOff();
      return refusal;
    },
  };
}
