import type { FilePart } from "@trestle/protocol/review";
import { createEffect, createSignal, type JSX, Show } from "solid-js";
import { createStore } from "solid-js/store";
import { createQuery } from "../../client/query.tsx";
import { Choice } from "../../ui/choice.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { ErrorText } from "../../ui/states.tsx";
import { TextArea } from "../../ui/text-area.tsx";
import { UnsavedEdits } from "../editor/unsaved.ts";
import { land } from "./actions.ts";
import { CommitFiles, type Picks } from "./commit-files.tsx";
import { DraftButton } from "./draft-button.tsx";
import { type Subject, spansSeveral, targetOf } from "./notes.ts";

export default function CommitDialog(props: { subject: Subject; amend?: boolean }): JSX.Element {
  const { environment, thread } = props.subject;
  const { landing, review } = environment.api;
  const threadId = thread.id;
  const [target, isForAll] = [targetOf(props.subject), spansSeveral(props.subject)];
  const state = createQuery(async () => (isForAll ? undefined : review.state.query(target)));
  const diff = createQuery(() => review.diff.query({ ...target, uncommitted: true }));
  // Enter may come before the list does.
  const listed = new Promise((resolve) => createEffect(() => diff.loading() || resolve(true)));
  const last = createQuery(async () => (isForAll ? undefined : landing.lastCommit.query(target)));
  const [amends, setAmends] = createSignal(props.amend ?? false);
  const [picks, setPicks] = createStore<Picks>({});
  const message = environment.drafts.about("thread", threadId, "commit").field("message", "");

  const unsaved = new UnsavedEdits(environment.drafts, threadId);

  const suggestion = (): string => {
    const { operation, base, branch } = state.value() ?? {};
    if (operation === "merge") return `Merge ${base ?? "another branch"} into ${branch}`;
    return (amends() && last.value()?.message) || thread.title;
  };
  const mayAmend = (): boolean => {
    const known = state.value();
    return Boolean(
      known &&
        last.value() &&
        !known.operation &&
        (!thread.worktree || (known.commits.length > 0 && !known.landed)),
    );
  };
  /** Undefined while everything is chosen. */
  const parts = (): FilePart[] | undefined => {
    const files = diff.value()?.files ?? [];
    if (files.every(({ path }) => picks[`/${path}`] === undefined)) return undefined;
    return files.flatMap(({ path, version }) => {
      const pick = picks[`/${path}`];
      return pick === "none" ? [] : { path, version, ...pick };
    });
  };

  // The dialog closes to show what a hook said, and the message is needed again after that.
  let isRejected = false;
  const commit = async (): Promise<void> => {
    await listed;
    const request = {
      ...target,
      message: message.get().trim() || suggestion(),
      parts: parts(),
      shown: diff.value()?.version,
      amend: amends() ? last.value()?.id : undefined,
    };
    try {
      isRejected = !(await land(props.subject, "Committing…", () => landing.commit.mutate(request)));
    } catch (error) {
      diff.reload();
      throw error;
    }
  };
  return (
    <FormDialog
      title={target.repository ? `Commit in ${target.repository}` : "Commit changes"}
      submitLabel={amends() ? "Amend" : "Commit"}
      class="max-w-xl"
      disabled={amends() ? !last.value() : parts()?.length === 0}
      drafts={{ discard: () => void (isRejected || message.discard()) }}
      onSubmit={commit}
    >
      <TextArea
        autofocus
        rows={3}
        label="Commit message"
        placeholder={suggestion()}
        value={message.get()}
        onChange={message.set}
      />
      <DraftButton
        subject={props.subject}
        fields={[message]}
        draft={async () => [
          await landing.draftMessage.mutate({
            ...target,
            paths: parts()?.map(({ path }) => path),
            amends: amends(),
          }),
        ]}
      />
      <p class="text-muted-foreground text-xs">
        The repository's hooks run. Left empty, the message is the one shown.
      </p>
      <Show when={mayAmend()}>
        <Choice
          label="Amend the last commit"
          description={last.value()?.message.split("\n")[0]}
          checked={amends()}
          onChange={setAmends}
        />
      </Show>
      <Show when={unsaved.paths().length > 0}>
        <p role="status" class="wrap-anywhere text-warning-foreground text-xs">
          Your edits of {unsaved.paths().join(", ")} are not saved, so they are not in this commit.
        </p>
      </Show>
      <ErrorText message={diff.problem()} />
      {/* Git finishes a merge only as a whole. */}
      <Show when={(isForAll || state.value()?.operation === null) && diff.value()}>
        {(found) => (
          <CommitFiles subject={props.subject} files={found().files} picks={picks} setPicks={setPicks} />
        )}
      </Show>
    </FormDialog>
  );
}
