import { isJsonObject } from "@trestle/protocol/json";
import type { HookEvent, Hooks } from "@trestle/protocol/plugin-api/members";
import type { Thread } from "@trestle/protocol/thread";
import { PluginHooks } from "../host/hooks/plugin-hooks.ts";
import type { Backend } from "../model/backend.ts";
import { nameOf, type Registration } from "../model/registrations.ts";
import { infoOf } from "../model/thread-info.ts";
import type { CheckContext } from "./check-context.ts";
import type { Check } from "./checks.ts";

/** A scenario's way to call a hook. */
export const HOOK_METHOD = "hook.call";

/** The others are called only by a scenario, since what they do is meant to have effects. */
const ALWAYS_TRIED = ["turns.beforeDispatch", "turns.onRuntimeRequest", "turns.afterRunCompleted"];

type Hook = Registration<keyof Hooks>;

function sampleEvents(thread: Thread): { [Name in keyof Hooks]: HookEvent<Name> } {
  const place = { threadId: thread.id, projectId: thread.projectId };
  const now = new Date().toISOString();
  const call = { tool: "execute", command: "npm test", paths: [], input: null };
  const request = {
    ...place,
    ...call,
    kind: "approval" as const,
    requestId: "sample",
    cwd: thread.cwd,
    title: "npm test",
  };
  return {
    "turns.afterRunCompleted": { ...place, turn: 1, status: "completed", startedAt: now, completedAt: now },
    "turns.beforeDispatch": { ...place, provider: thread.provider, text: "Hello" },
    "turns.onRuntimeRequest": request,
    "turns.onAlwaysAllow": request,
    "threads.onAttention": { ...infoOf(thread), activity: "needs_attention", attention: "approval" },
    "slashCommands.register": { ...place, args: "" },
    schedule: { name: "sample" },
    "http.route": { headers: {}, query: {}, body: "" },
  };
}

async function callHook(
  run: CheckContext,
  backend: Backend,
  hook: Hook,
  given: object = {},
): Promise<string> {
  const { plugin, description, sample, context } = run;
  const { plugin_hook, plugin_call } = context.workbench.deadlines();
  const isAwaited = hook.member === "turns.beforeDispatch" || hook.member === "turns.onRuntimeRequest";
  const hooks = new PluginHooks({ ...description, log: plugin.log }, plugin.registrations, backend);
  const event = { ...sampleEvents(sample.thread)[hook.member], ...given };
  return JSON.stringify(
    await hooks.call(hook, event, AbortSignal.timeout(isAwaited ? plugin_hook : plugin_call)),
  );
}

export async function checkMembers(run: CheckContext, backend: Backend, check: Check): Promise<void> {
  for (const each of run.plugin.registrations.all) {
    if (ALWAYS_TRIED.includes(each.member))
      await check("hooks", each.member, () => callHook(run, backend, each as Hook));
    else run.checks.pass("members", each.member, nameOf(each) ?? "");
  }
}

/** `params` has the `member`, the `name` if it has several, and what to change in the sample `event`. */
export async function callFromScenario(
  run: CheckContext,
  backend: Backend,
  params: unknown,
): Promise<string> {
  const { member, name, event } = isJsonObject(params) ? params : {};
  const hook = run.plugin.registrations.all.find(
    (each) =>
      each.member === member &&
      each.member in sampleEvents(run.sample.thread) &&
      (name ?? nameOf(each)) === nameOf(each),
  );
  if (!hook)
    throw new Error(`It has registered no hook ${JSON.stringify([member, name].filter(Boolean).join(" "))}.`);
  return callHook(run, backend, hook as Hook, isJsonObject(event) ? event : {});
}
