import { explainGrants, grantsBeyond, NO_GRANTS } from "@trestle/protocol/grants";
import type { Project } from "@trestle/protocol/project";
import type { Grants } from "@trestle/protocol/sandbox";
import { RECIPE_FILE } from "@trestle/protocol/workspace";
import { createEffect, createMemo, type JSX, on, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { createQuery, Pending } from "../../client/query.tsx";
import { Button } from "../../ui/button.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { ErrorText } from "../../ui/states.tsx";
import { createGrantForm } from "../../workbench/grant-fields.tsx";

export default function GrantsDialog(props: { project: Project; wanted?: Partial<Grants> }): JSX.Element {
  const { api, drafts } = useEnvironment();
  const projectId = props.project.id;
  const known = createQuery(() => api.sandbox.grants.query({ projectId }));
  const machine = createQuery(() => api.sandbox.problem.query());
  const form = drafts.about("project", projectId, "grants");
  const grants = createGrantForm(form, () => known.value()?.granted);
  const isKnown = createMemo(() => known.value() !== undefined);
  createEffect(on(isKnown, (is) => is && props.wanted && grants.add(props.wanted)));
  const asked = (): string[] => explainGrants(grantsBeyond(known.value()?.asked ?? NO_GRANTS, grants.read()));
  const save = (): Promise<unknown> =>
    api.sandbox.saveGrants
      .mutate({ projectId, grants: grants.read(), replacing: known.value()?.granted })
      .finally(known.reload);

  return (
    <FormDialog
      title={`Sandbox of ${props.project.name}`}
      class="max-w-lg"
      submitLabel="Save"
      disabled={!known.value()}
      drafts={form}
      onSubmit={save}
    >
      <p class="text-muted-foreground">
        A sandboxed thread has its worktree, its agent's model service and the usual package registries. Grant
        more here, one a line. A host counts at once, and the rest when a program next starts.
      </p>
      <ErrorText message={machine.value()} />
      <ErrorText message={known.value()?.problem} />
      <Show when={asked().length > 0}>
        <div class="flex flex-wrap items-center gap-3 rounded-lg bg-warning/10 px-3 py-2 text-warning-foreground">
          <div class="min-w-48 flex-1">
            <p class="font-medium">Its {RECIPE_FILE} asks to:</p>
            <p class="wrap-anywhere whitespace-pre-line">{asked().join("\n")}</p>
          </div>
          <Button onClick={() => grants.add(known.value()?.asked ?? {})}>Add these</Button>
        </div>
      </Show>
      <Show
        when={known.value()}
        fallback={<Pending what="the grants" problem={known.problem()} onRetry={known.reload} />}
      >
        <grants.Fields />
      </Show>
    </FormDialog>
  );
}
