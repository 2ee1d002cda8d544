import type { Deadlines } from "@trestle/protocol/deadlines";
import type { Dispatch, RequestResult, RuntimeRequest } from "@trestle/protocol/plugin-api/members";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import { type MessageChange, sentText } from "@trestle/protocol/transcript";
import type { Capability } from "../../model/capabilities.ts";
import type { PluginHooks } from "./plugin-hooks.ts";

/** A plugin that is running, or is about to be. */
export interface HookSource {
  name: string;
  has(capability: Capability): boolean;
  /** Null unless it is running. */
  hooks: PluginHooks | null;
  started(signal: AbortSignal): Promise<void>;
}

export interface PluginAnswer {
  pluginId: string;
  name: string;
  result: RequestResult;
}

const SLASH_COMMAND = /^\/([a-z0-9-]+)(?:\s+(.*))?$/s;

/** Asks plugins about messages and requests, in the order of their ids. None is waited for past a deadline. */
export class TurnHooks {
  constructor(
    private readonly sources: () => HookSource[],
    private readonly deadlines: () => Deadlines,
  ) {}

  get seesMessages(): boolean {
    return this.having("turns.intercept", "commands.register", "agents.instruct").length > 0;
  }

  get seesRequests(): boolean {
    return this.having("requests.answer").length > 0;
  }

  /** What plugins do with a message before its agent gets it. */
  async screen(message: Dispatch, signal: AbortSignal): Promise<MessageChange[]> {
    const changes = await this.runCommand(message, signal);
    const late = this.within("plugin_hook", signal);
    // Those that are still starting come last, so that they take no time from the others.
    const sources = this.having("turns.intercept", "agents.instruct").sort(
      (a, b) => Number(!a.hooks) - Number(!b.hooks),
    );
    for (const source of sources) {
      await source.started(late);
      const { hooks, name: by } = source;
      if (!hooks && source.has("turns.intercept"))
        changes.push({ by, kind: "missed", text: "It was not running." });
      for (const hook of hooks?.registrations.of("turns.beforeDispatch") ?? []) {
        const text = sentText({ ...message, changes });
        if (text === null) return changes;
        try {
          if (late.aborted) throw new Error("It was not asked, since an earlier hook had used up the time.");
          const result = await hooks?.call(hook, { ...message, text }, late);
          if (!result) continue;
          if ("block" in result) changes.push({ by, kind: "blocked", text: result.block });
          else if ("append" in result) changes.push({ by, kind: "added", text: result.append });
          else if (result.text !== text) changes.push({ by, kind: "replaced", text: result.text });
        } catch (error) {
          changes.push({ by, kind: "missed", text: messageOf(error) });
        }
      }
    }
    return changes;
  }

  /** By plugin. */
  instructionsFor(projectId: string): { name: string; text: string }[] {
    return this.having("agents.instruct").flatMap(({ hooks, name }) =>
      (hooks?.registrations.of("agents.addInstructions") ?? [])
        .filter((each) => (each.projectId ?? projectId) === projectId)
        .map(({ text }) => ({ name, text })),
    );
  }

  /** The answers that came in time. */
  async ask(request: RuntimeRequest): Promise<PluginAnswer[]> {
    const late = this.within("plugin_hook");
    const asking = this.having("requests.answer").map(async (source) => {
      await source.started(late);
      const { hooks } = source;
      const answers = hooks?.registrations.of("turns.onRuntimeRequest").map(async (hook) => {
        const result = await hooks.call(hook, request, late).catch(() => null);
        return result ? [{ pluginId: hooks.plugin.id, name: source.name, result }] : [];
      });
      return (await Promise.all(answers ?? [])).flat();
    });
    return (await Promise.all(asking)).flat();
  }

  async alwaysAllow(pluginId: string, request: RuntimeRequest): Promise<void> {
    const hooks = this.sources().find((source) => source.hooks?.plugin.id === pluginId)?.hooks;
    const [hook] = hooks?.registrations.of("turns.onAlwaysAllow") ?? [];
    if (!hooks || !hook)
      throw new Refusal("CONFLICT", "That plugin cannot remember this now, so nothing was approved.");
    await hooks.call(hook, request, this.within("plugin_call")).catch((error: unknown) => {
      throw new Refusal(
        "CONFLICT",
        `${hooks.plugin.name} failed, so nothing was approved. ${messageOf(error)}`,
      );
    });
  }

  private async runCommand(
    { text, threadId, projectId }: Dispatch,
    signal: AbortSignal,
  ): Promise<MessageChange[]> {
    const [, name, args = ""] = SLASH_COMMAND.exec(text.trim()) ?? [];
    const late = this.within("plugin_hook", signal);
    for (const source of name ? this.having("commands.register") : []) {
      await source.started(late);
      const { hooks, name: by } = source;
      const command = hooks?.registrations.of("slashCommands.register").find((each) => each.name === name);
      if (!hooks || !command) continue;
      try {
        const result = await hooks.call(
          command,
          { threadId, projectId, args },
          this.within("plugin_call", signal),
        );
        if (result && "prompt" in result) return [{ by, kind: "replaced", text: result.prompt }];
        return [{ by, kind: "answered", text: result?.reply ?? "Done." }];
      } catch (error) {
        return [{ by, kind: "blocked", text: `/${name} failed. ${messageOf(error)}` }];
      }
    }
    return [];
  }

  private having(...capabilities: Capability[]): HookSource[] {
    return this.sources().filter((source) => capabilities.some((each) => source.has(each)));
  }

  private within(deadline: keyof Deadlines, signal?: AbortSignal): AbortSignal {
    // Not `AbortSignal.timeout`, which Node 20 may collect while only `any` holds it.
    const late = new AbortController();
    setTimeout(
      () => late.abort(new DOMException("Too late", "TimeoutError")),
      this.deadlines()[deadline],
    ).unref();
    return signal ? AbortSignal.any([signal, late.signal]) : late.signal;
  }
}
