import type { Thread } from "@trestle/protocol/thread";
import type { Environment } from "../../client/environment.ts";
import { attempt } from "../../ui/toasts.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";

/** Goes on at once if the check is allowed. Otherwise it first asks for consent, or for a command. */
export async function onceAllowed(
  environment: Environment,
  thread: Thread,
  goOn: () => Promise<unknown>,
): Promise<unknown> {
  const { api, projects } = environment;
  const threadId = thread.id;
  const { script, touched } = await api.checks.report.query({ threadId });
  if (script?.allowed) return goOn();
  const onAllow = (consent: string): Promise<unknown> =>
    api.workspace.allow.mutate({ threadId, name: "check", consent }).then(goOn);
  if (script)
    return openDialog(() => import("./consent-dialog.tsx"), { script, touched, onAllow }, environment);
  const project = projects.find(thread.projectId);
  const wanted = { name: "check", onSaved: () => onceAllowed(environment, thread, goOn) } as const;
  return (
    project && openDialog(() => import("../projects/recipe-dialog.tsx"), { project, wanted }, environment)
  );
}

export function startCheck(environment: Environment, thread: Thread, how: "run" | "fix"): Promise<boolean> {
  const failure = "Could not run the check";
  // A run is answered only when it has ended, and the thread shows how it goes.
  const start = async (): Promise<void> =>
    void attempt(failure, () => environment.api.checks[how].mutate({ threadId: thread.id }));
  const offerSandbox = async (): Promise<void> => {
    const fit = await (await import("./fixing-access.tsx")).sandboxable(environment, [thread]);
    if (fit.length === 0) return start();
    openDialog(() => import("./fix-dialog.tsx"), { thread: { ...thread }, onStart: start }, environment);
  };
  return attempt(failure, () => onceAllowed(environment, thread, how === "fix" ? offerSandbox : start));
}
