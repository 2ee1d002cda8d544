import type { SessionControls } from "@trestle/plugin-sdk/sidecar-ui";
import type { AgentRequest } from "@trestle/protocol/planeai-frame";
import type { AgentEvent } from "@trestle/protocol/plugin-agent";
import type { App } from "./host.ts";
import type { Listeners } from "./listeners.ts";

/** `context.host.session`, for a provider's frame. */
export function createSession(app: App, supports: string[], events: Listeners<AgentEvent>): SessionControls {
  const ask = async (request: AgentRequest, text = ""): Promise<null> => {
    const refusal = await app.askAgent(request, String(text));
    if (refusal) throw Object.assign(new Error(refusal.message), { code: refusal.code });
    return null;
  };
  return {
    send: (text) => ask("send", text),
    interrupt: () => ask("interrupt"),
    ...(supports.includes("handoff") && { handoff: () => ask("handOff"), handback: () => ask("handBack") }),
    onEvent: events.add as SessionControls["onEvent"],
  };
}
