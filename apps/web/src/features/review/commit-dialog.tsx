import type { FilePart } from "@trestle/protocol/review";
import { createEffect, createSignal, type JSX, Show } from "solid-js";
import { createStore } from "solid-js/store";
import { createQuery } from "../../client/query.tsx";
import { Choice } from "../../ui/choice.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { ErrorText } from "../../ui/states.tsx";
import { TextArea } from "../../ui/text-area.tsx";
import { land } from "./actions.ts";
import { CommitFiles, type Picks } from "./commit-files.tsx";
import { DraftButton } from "./draft-button.tsx";
import type { Subject } from "./notes.ts";

export default function CommitDialog(props: { subject: Subject; amend?: boolean }): JSX.Element {
  const { environment, thread } = props.subject;
  const { landing, review } = environment.api;
  const threadId = thread.id;
  const state = createQuery(() => review.state.query({ threadId }));
  const diff = createQuery(() => review.diff.query({ threadId, uncommitted: true }));
  // Enter may come before the list does.
  const listed = new Promise((resolve) => createEffect(() => diff.loading() || resolve(true)));
  const last = createQuery(() => landing.lastCommit.query({ threadId }));
  const [amends, setAmends] = createSignal(props.amend ?? false);
  const [picks, setPicks] = createStore<Picks>({});
  const message = environment.drafts.about("thread", threadId, "commit").field("message", "");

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
        (!thread.worktree || (known.commits.length > 0 && !thread.landed)),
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
      threadId,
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
      title="Commit changes"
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
            threadId,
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
      <ErrorText message={diff.problem()} />
      {/* Git finishes a merge only as a whole. */}
      <Show when={state.value()?.operation === null && diff.value()}>
        {(found) => (
          <CommitFiles subject={props.subject} files={found().files} picks={picks} setPicks={setPicks} />
        )}
      </Show>
    </FormDialog>
  );
}
