import { useNavigate } from "@solidjs/router";
import type { LandMethod } from "@trestle/protocol/review";
import type { Thread } from "@trestle/protocol/thread";
import type { Script } from "@trestle/protocol/workspace";
import { createSignal, For, type JSX, Show } from "solid-js";
import { createStore } from "solid-js/store";
import { useEnvironment } from "../../client/context.ts";
import { createQuery } from "../../client/query.tsx";
import { Choice } from "../../ui/choice.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { count } from "../../ui/format.ts";
import { Picker } from "../../ui/picker.tsx";
import { ErrorText } from "../../ui/states.tsx";
import { toast } from "../../ui/toasts.tsx";
import { METHODS } from "../../workbench/method-choice.tsx";
import { ThreadBadges } from "../../workbench/thread-badges.tsx";
import { TouchedNote } from "../checks/consent-dialog.tsx";
import { FixingAccess, putInSandbox, sandboxable } from "../checks/fixing-access.tsx";
import { ScriptText } from "../terminal/script-text.tsx";
import { advisedOrder } from "./advised-order.ts";

export default function QueueDialog(props: { threads: Thread[] }): JSX.Element {
  const environment = useEnvironment();
  const { api, projects } = environment;
  const navigate = useNavigate();
  const advice = advisedOrder(environment, props.threads);
  const [options, setOptions] = createStore({ fix: true, look: true, advised: true, sandboxed: false });
  const unsandboxed = createQuery(() => sandboxable(environment, props.threads));
  const threads = (): Thread[] => (options.advised && advice ? advice.threads : props.threads);
  const [projectId = "", ...otherProjects] = new Set(props.threads.map((thread) => thread.projectId));
  const [method, setMethod] = createSignal<LandMethod>();
  const reports = createQuery(() =>
    Promise.all(
      props.threads.map(async ({ id: threadId }) => ({
        threadId,
        ...(await api.checks.report.query({ threadId })),
      })),
    ),
  );
  const unallowed = (): { threadId: string; script: Script }[] =>
    (reports.value() ?? []).flatMap(({ threadId, script }) =>
      script?.allowed === false ? { threadId, script } : [],
    );

  const add = async (): Promise<void> => {
    for (const { threadId, script } of unallowed())
      await api.workspace.allow.mutate({ threadId, name: "check", consent: script.fingerprint });
    if (options.fix && options.sandboxed) await putInSandbox(environment, unsandboxed.value() ?? []);
    if (method()) await api.projects.update.mutate({ projectId, landBy: method() });
    await api.landingQueue.add.mutate({
      threadIds: threads().map(({ id }) => id),
      fix: options.fix,
      look: options.look,
    });
    if (!location.pathname.endsWith("/queue"))
      toast({
        title: `Queued ${count(threads().length, "thread")}`,
        action: { label: "Show the queue", run: () => navigate("/queue") },
      });
  };
  return (
    <FormDialog
      title="Add to the landing queue"
      class="max-w-lg"
      submitLabel={unallowed().length > 0 ? "Allow and add" : "Add"}
      focusSubmit
      disabled={reports.problem() !== undefined}
      onSubmit={add}
    >
      <p class="text-muted-foreground">
        In this order, each is committed, takes in its base, is checked and lands. Nothing is pushed.
      </p>
      <ol aria-label="Order" class="flex-none divide-y rounded-lg border">
        <For each={threads()}>
          {(thread, index) => (
            <li class="px-3 py-1.5">
              <div class="flex items-center gap-2">
                <span class="text-muted-foreground tabular-nums">{index() + 1}</span>
                <span class="min-w-0 flex-1 truncate">{thread.title}</span>
                <ThreadBadges thread={thread} />
                <span class="max-w-1/3 truncate text-muted-foreground text-xs">{thread.baseBranch}</span>
              </div>
              <TouchedNote
                touched={reports.value()?.find(({ threadId }) => threadId === thread.id)?.touched ?? []}
              />
            </li>
          )}
        </For>
      </ol>
      <div>
        {advice && (
          <Choice
            label={`Use the order that ${advice.by} advises`}
            checked={options.advised}
            onChange={(advised) => setOptions({ advised })}
          />
        )}
        <Choice
          label="Hand conflicts and failures to the agent"
          description="Within the access that its thread has."
          checked={options.fix}
          onChange={(fix) => setOptions({ fix })}
        />
        <Show when={options.fix && unsandboxed.value()?.length}>
          <div class="pl-5.5">
            <FixingAccess
              threads={unsandboxed.value() ?? []}
              sandboxed={options.sandboxed}
              onChange={(sandboxed) => setOptions({ sandboxed })}
            />
          </div>
        </Show>
        <Choice
          label="Wait for my look at what changes from now on"
          description="The other threads go on meanwhile."
          checked={options.look}
          onChange={(look) => setOptions({ look })}
        />
      </div>
      <Show when={otherProjects.length === 0}>
        <div class="flex items-center gap-1 text-muted-foreground">
          This project lands by
          <Picker
            label="Method"
            options={(Object.keys(METHODS) as LandMethod[]).map((id) => ({ id, ...METHODS[id] }))}
            value={method() ?? projects.find(projectId)?.landBy}
            onChange={setMethod}
          />
        </div>
      </Show>
      <Show when={reports.value()?.some(({ script }) => !script)}>
        <p class="text-warning-foreground">
          With no check in the project's trestle.json, its threads land unchecked. You can add one under Set
          up and run, in the project's menu.
        </p>
      </Show>
      <For each={[...new Map(unallowed().map(({ script }) => [script.command, script])).values()]}>
        {(script) => (
          <>
            <p class="text-warning-foreground">
              This check is new or has changed. It runs with your rights, from now on also after turns.
            </p>
            <ScriptText script={script} />
          </>
        )}
      </For>
      <ErrorText message={reports.problem()} />
    </FormDialog>
  );
}
