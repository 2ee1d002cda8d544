import { isJsonObject } from "@trestle/protocol/json";
import { fullToolName, UNCLEAN } from "../formats/t3/limits.ts";
import { type Backend, STOPPED } from "../model/backend.ts";
import type { CheckContext } from "./check-context.ts";
import { blame, type Check } from "./checks.ts";
import { callFromScenario, checkMembers, HOOK_METHOD } from "./member-checks.ts";
import type { Step } from "./scenario.ts";
import { checkWebHalf } from "./web-check.ts";

export async function checkWorker(run: CheckContext): Promise<void> {
  const { checks, context, description, plugin, steps } = run;
  const { startBackend, web } = description;
  if (web) await checks.run("web half", "", () => checkWebHalf(web));
  if (!startBackend) {
    return checks.require("scenario", "", async () => {
      if (steps.length > 0) throw new Error("The plugin has no server half, and so no methods.");
    });
  }
  // The bridge would keep such a plugin running, with the error on its row.
  const requireNoError = (): void => {
    if (plugin.row.error) throw new Error(plugin.row.error);
  };
  const check: Check = (rule, subject, work) =>
    checks.run(rule, subject, () => work().finally(requireNoError));

  const backend = await checks.require("activation", "", () =>
    startBackend(context)
      .catch(blame("tools", /^It failed to start: The tool "/))
      .finally(requireNoError),
  );
  checks.pass("activation", "", "");
  const tools = backend.tools().map(({ name }) => name);
  if (tools.length > 0) checks.pass("tools", "", tools.join(", "));
  await checkMembers(run, backend, check);
  for (const step of steps) await check("scenario", step.title, () => call(run, backend, step));

  await check("deactivation", "", async () => {
    await backend.stop();
    const reason = await backend.ended;
    const complaint = (await plugin.log.list()).find(({ text }) =>
      Object.values(UNCLEAN).some((start) => text.startsWith(start)),
    );
    if (complaint || !reason.startsWith(STOPPED)) throw new Error(complaint?.text ?? reason);
  });
}

/** The format has no answer to a cancellation, so a timeout only aborts the handler's signal. */
async function call(
  run: CheckContext,
  backend: Backend,
  { method, params, timeout_ms }: Step,
): Promise<string> {
  if (method === HOOK_METHOD) return callFromScenario(run, backend, params);
  const signal = timeout_ms ? AbortSignal.timeout(timeout_ms) : run.context.signal;
  const { tool: name, arguments: input } = method === "tool.call" && isJsonObject(params) ? params : {};
  const tool = backend.tools().find((one) => one.name === fullToolName(run.description.id, String(name)));
  if (name !== undefined && !tool) throw new Error(`It has no tool ${JSON.stringify(name)}.`);
  try {
    const result = tool
      ? tool.call(isJsonObject(input) ? input : {}, { threadId: run.sample.thread.id, signal })
      : backend.call(method, params, { access: "write", signal });
    return JSON.stringify(await result);
  } catch (error) {
    if (timeout_ms && signal.aborted) return `It was cancelled after ${timeout_ms} ms.`;
    throw error;
  }
}
