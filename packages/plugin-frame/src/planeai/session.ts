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

/** A browser forgets where the focus was in a frame once it leaves, and the user would type into nothing. */
export function restoreFocusOnReturn(): void {
  let last: EventTarget | null = null;
  addEventListener("focusin", ({ target }) => {
    last = target;
  });
  addEventListener("focus", () => {
    if (document.activeElement === document.body && last instanceof HTMLElement)
      last.focus({ preventScroll: true });
  });
}
