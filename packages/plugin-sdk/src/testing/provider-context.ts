import type { ProviderContext, SessionControls } from "../sidecar-ui.ts";
import { createMountContext, type MountOptions, SESSION, type TestMount } from "./mount-context.ts";
import { overTheWire } from "./operations.ts";

export interface ProviderOptions extends MountOptions {
  provider?: Partial<ProviderContext["provider"]>;
}

export interface TestProviderMount extends TestMount {
  context: ProviderContext;
  /** Each call to `host.session`, as its name and then its text. */
  requests: string[][];
  /** Passes an event of the sidecar's to the UI. */
  emit(seq: number, payload: unknown): void;
}

/** A context for a provider's UI, which also has its session's controls. */
export function createProviderContext(options: ProviderOptions = {}): TestProviderMount {
  const mount = createMountContext({
    ...options,
    contribution: { placement: "session.main", ...options.contribution },
  });
  const provider = { id: "test", label: "Test", supports: [], ...options.provider };
  const requests: string[][] = [];
  const listeners = new Set<(event: { seq: number; payload: never }) => void>();
  const request =
    (name: string) =>
    async (...text: string[]): Promise<null> => {
      requests.push([name, ...text]);
      return null;
    };
  const controls: SessionControls = {
    send: request("send"),
    interrupt: request("interrupt"),
    ...(provider.supports.includes("handoff") && {
      handoff: request("handoff"),
      handback: request("handback"),
    }),
    onEvent(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
  const session = { ...SESSION, ...options.session };
  return Object.assign(mount, {
    context: { ...mount.context, provider, session, host: { ...mount.context.host, session: controls } },
    requests,
    emit(seq: number, payload: unknown): void {
      for (const listener of listeners) listener({ seq, payload: overTheWire(payload) as never });
    },
  });
}
