import { LIMITS } from "@trestle/protocol/limits";
import { createSignal, type JSX } from "solid-js";
import { createQuery } from "../../client/query.tsx";
import { Choice } from "../../ui/choice.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { ErrorText } from "../../ui/states.tsx";
import { TextArea } from "../../ui/text-area.tsx";
import { TextField } from "../../ui/text-field.tsx";
import { land } from "./actions.ts";
import { DraftButton } from "./draft-button.tsx";
import { type Subject, targetOf } from "./notes.ts";

export default function CreatePullDialog(props: { subject: Subject }): JSX.Element {
  const { environment, thread } = props.subject;
  const form = environment.drafts.about("thread", thread.id, "pull");
  const title = form.field("title", () => thread.title);
  const template = createQuery(() => environment.api.pulls.template.query(targetOf(props.subject)));
  const body = form.field("body", () => template.value() ?? "");
  const asDraft = form.field<boolean>("draft", true);
  // Says that gh cannot be used before anything is written. From the first attempt on, that attempt's error stands.
  const obstacle = createQuery(() => environment.api.pulls.obstacle.query(targetOf(props.subject)));
  const [wasTried, setTried] = createSignal(false);
  const create = async (): Promise<void> => {
    setTried(true);
    const request = {
      ...targetOf(props.subject),
      title: title.get(),
      body: body.get(),
      draft: asDraft.get(),
    };
    const opened = await land(props.subject, "Opening a pull request…", () =>
      environment.api.pulls.create.mutate(request),
    );
    // The dialog stays, so that what was written is not lost.
    if (!opened && (title.isChanged() || body.isChanged()))
      throw new Error("The branch could not be pushed. Changes shows why.");
  };
  return (
    <FormDialog
      title="Open a pull request"
      submitLabel="Push and open"
      class="max-w-lg"
      disabled={title.get().trim() === "" || template.loading()}
      drafts={form}
      onSubmit={create}
    >
      <TextField
        autofocus
        label="Title"
        maxLength={LIMITS.titleCharacters}
        value={title.get()}
        onChange={title.set}
      />
      <TextArea
        label="Description"
        placeholder="Description"
        rows={6}
        value={body.get()}
        onChange={body.set}
      />
      <DraftButton
        subject={props.subject}
        fields={[title, body]}
        draft={() =>
          environment.api.landing.draftPullRequest
            .mutate(targetOf(props.subject))
            .then((text) => [text.title, text.body])
        }
      />
      <Choice label="Open as a draft" checked={asDraft.get()} onChange={asDraft.set} />
      <p class="wrap-anywhere text-muted-foreground text-xs">
        This pushes the commits on {props.subject.branch?.branch ?? thread.branch}, and opens the pull request
        with your GitHub CLI, gh.
      </p>
      <ErrorText message={wasTried() ? undefined : obstacle.value()} />
    </FormDialog>
  );
}
