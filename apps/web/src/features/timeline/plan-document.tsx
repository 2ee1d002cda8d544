import type { Answer } from "@trestle/protocol/answer";
import { newId } from "@trestle/protocol/ids";
import type { Approval } from "@trestle/protocol/transcript";
import ScrollText from "lucide-solid/icons/scroll-text";
import { createSignal, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { TextArea } from "../../ui/text-area.tsx";
import { attempt } from "../../ui/toasts.tsx";
import { withShortcut } from "../../workbench/keybindings.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { Markdown } from "./markdown.tsx";
import { RequestCard } from "./request-card.tsx";

const OUTCOMES = { approved: "Approved", rejected: "Not approved", cancelled: "Cancelled", pending: "" };

/** A plan that the agent proposes. */
export default function PlanDocument(props: {
  item: number;
  text: string;
  approval: Approval | null;
}): JSX.Element {
  const { isOwner } = useEnvironment();
  const text = (): JSX.Element => (
    <Markdown text={props.text} streaming={false} class="px-4 py-3 text-base" />
  );
  const settled = (): JSX.Element => (
    <section aria-label="Plan" class="my-2 divide-y rounded-lg border">
      <h3 class="flex items-center gap-2 px-3 py-2 font-medium">
        <ScrollText class="text-muted-foreground" />
        Plan
        <Show when={props.approval?.state}>
          {(state) => (
            <Badge variant={state() === "approved" ? "success" : undefined}>{OUTCOMES[state()]}</Badge>
          )}
        </Show>
      </h3>
      {text()}
    </section>
  );
  return (
    <Show when={props.approval?.state === "pending"} fallback={settled()}>
      <RequestCard label="Plan to approve" title="Plan" need="Needs approval">
        {text()}
        <Show when={isOwner}>
          <Answers item={props.item} requestId={props.approval?.requestId} />
        </Show>
      </RequestCard>
    </Show>
  );
}

function Answers(props: { item: number; requestId: string | undefined }): JSX.Element {
  const { api, drafts } = useEnvironment();
  const threadId = useThread().thread.id;
  const revision = drafts.about("thread", threadId, "plan").field(String(props.item), "");
  const [isOpened, setOpened] = createSignal(false);
  const isRevising = (): boolean => isOpened() || revision.isChanged();
  let field: HTMLTextAreaElement | undefined;
  const answer = async (given: Omit<Answer, "requestId">): Promise<void> => {
    const send = (): Promise<void> =>
      api.conversation.answer.mutate({ threadId, requestId: props.requestId, ...given });
    if (await attempt("Could not answer", send)) revision.discard();
  };
  const revise = (event: SubmitEvent): void => {
    event.preventDefault();
    void answer({ choice: "reject", revision: { id: newId(), text: revision.get(), attachments: [] } });
  };
  const open = (): void => {
    setOpened(true);
    field?.focus();
  };
  const cancel = (): void => {
    revision.discard();
    setOpened(false);
  };
  const choices = (): JSX.Element => (
    <footer class="flex flex-wrap gap-2 p-2">
      <Button
        consequential
        variant="default"
        title={withShortcut("Approve", "approval.approve")}
        onClick={() => answer({ choice: "approve" })}
      >
        Approve
      </Button>
      <Button onClick={open}>Revise…</Button>
      <Button consequential onClick={() => answer({ choice: "reject" })}>
        Reject
      </Button>
    </footer>
  );
  return (
    <Show when={isRevising()} fallback={choices()}>
      <form class="flex flex-col gap-2 p-2" onSubmit={revise}>
        <TextArea
          ref={field}
          label="What to change"
          placeholder="What should change in the plan?"
          rows={3}
          required
          value={revision.get()}
          onChange={(text) => [setOpened(true), revision.set(text)]}
        />
        <footer class="flex gap-2">
          <Button type="submit" variant="default" consequential>
            Send back
          </Button>
          <Button onClick={cancel}>Cancel</Button>
        </footer>
      </form>
    </Show>
  );
}
