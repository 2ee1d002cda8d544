import type { Thread } from "@trestle/protocol/thread";
import type { JSX } from "solid-js";
import type { Environment } from "../../client/environment.ts";
import { Choice } from "../../ui/choice.tsx";
import { modeLabel } from "../../workbench/modes.ts";

/** Those that could be sandboxed on this machine, and are not. */
export async function sandboxable({ api }: Environment, threads: Thread[]): Promise<Thread[]> {
  const fit = threads.filter(
    ({ mode, worktree, kind }) => mode !== "sandboxed" && worktree && kind !== "plugin",
  );
  return fit.length > 0 && !(await api.sandbox.problem.query()) ? fit : [];
}

export async function putInSandbox({ api }: Environment, threads: Thread[]): Promise<void> {
  for (const { id: threadId } of threads) await api.threads.configure.mutate({ threadId, mode: "sandboxed" });
}

/** How agents may work while nobody watches. */
export function FixingAccess(props: {
  threads: Thread[];
  sandboxed: boolean;
  onChange(sandboxed: boolean): void;
}): JSX.Element {
  const modes = (): string => [...new Set(props.threads.map(({ mode }) => modeLabel(mode)))].join(" and ");
  return (
    <fieldset aria-label="Access">
      <Choice
        name="access"
        label="Switch to Sandboxed"
        description="The agent and the check are shut in with the worktree, and only a new host asks."
        checked={props.sandboxed}
        onChange={() => props.onChange(true)}
      />
      <Choice
        name="access"
        label={`Keep ${modes()}`}
        checked={!props.sandboxed}
        onChange={() => props.onChange(false)}
      />
    </fieldset>
  );
}
