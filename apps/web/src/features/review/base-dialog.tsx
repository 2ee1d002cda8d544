import GitBranch from "lucide-solid/icons/git-branch";
import { createSignal, type JSX } from "solid-js";
import { createQuery } from "../../client/query.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { Picker } from "../../ui/picker.tsx";
import { ErrorText } from "../../ui/states.tsx";
import { branchOptions } from "../../workbench/branch-options.ts";
import { land } from "./actions.ts";
import { type Subject, targetOf } from "./notes.ts";

export default function BaseDialog(props: { subject: Subject }): JSX.Element {
  const { environment, thread } = props.subject;
  const { api } = environment;
  const folder = createQuery(() =>
    api.projects.branches.query({
      projectId: thread.projectId,
      repository: props.subject.branch?.repository,
    }),
  );
  const before = props.subject.branch ? props.subject.branch.base : thread.baseBranch;
  const [base, setBase] = createSignal(before);
  const branches = (): string[] => {
    const found = folder.value();
    return found?.kind === "repository" ? found.branches.filter((name) => name !== thread.branch) : [];
  };
  const change = (): Promise<boolean> =>
    land(props.subject, "Changing the base…", () =>
      api.landing.changeBase.mutate({ ...targetOf(props.subject), base: base() ?? "" }),
    );
  return (
    <FormDialog title="Change the base" submitLabel="Change" disabled={base() === before} onSubmit={change}>
      <p class="text-muted-foreground">
        The thread is compared with its base, updates from it and lands in it. Its own branch stays as it is
        until you update.
      </p>
      <div class="flex">
        <Picker
          label="Base branch"
          icon={GitBranch}
          options={branchOptions(environment, thread.projectId, branches())}
          value={base()}
          onChange={setBase}
        />
      </div>
      <ErrorText message={folder.problem()} />
    </FormDialog>
  );
}
