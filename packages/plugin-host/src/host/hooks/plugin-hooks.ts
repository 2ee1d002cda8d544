import { once } from "node:events";
import type { HookEvent, Hooks } from "@trestle/protocol/plugin-api/members";
import { messageOf } from "@trestle/protocol/refusal";
import type { Backend } from "../../model/backend.ts";
import { readResult } from "../../model/hook-results.ts";
import type { PluginLog } from "../../model/log.ts";
import type { Member, Registration, Registrations } from "../../model/registrations.ts";

const BRIEF: Member[] = ["turns.beforeDispatch", "turns.onRuntimeRequest"];

/** The hooks of a backend that is running. */
export class PluginHooks {
  constructor(
    readonly plugin: { id: string; name: string; root: string; log: PluginLog },
    readonly registrations: Registrations,
    private readonly backend: Backend,
  ) {}

  /** Rejects as soon as the signal aborts, whatever the backend does. A failure is logged. */
  async call<Name extends keyof Hooks>(
    { member, handler }: Pick<Registration, "handler"> & { member: Name },
    event: HookEvent<Name>,
    signal: AbortSignal,
  ): Promise<ReturnType<Hooks[Name]> | null> {
    const settled = new AbortController();
    try {
      signal.throwIfAborted();
      const answer = this.backend.hook(handler, event, { signal, isBrief: BRIEF.includes(member) });
      await Promise.race([answer, once(signal, "abort", settled)]);
      signal.throwIfAborted();
      return readResult(member, await answer);
    } catch (error) {
      const isLate = signal.reason?.name === "TimeoutError";
      const reason = isLate ? "It did not answer in time." : this.plugin.log.errorText(messageOf(error));
      if (isLate || !signal.aborted) this.plugin.log.add("warn", `${member} failed: ${reason}`);
      throw new Error(reason);
    } finally {
      settled.abort();
    }
  }
}
