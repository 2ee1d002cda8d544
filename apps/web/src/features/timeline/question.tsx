import type { Answer } from "@trestle/protocol/answer";
import {
  problemWith,
  type QuestionField,
  type QuestionValue,
  type QuestionValues,
} from "@trestle/protocol/question";
import { messageOf } from "@trestle/protocol/refusal";
import type { ItemBody } from "@trestle/protocol/transcript";
import ExternalLink from "lucide-solid/icons/external-link";
import MessageCircleQuestion from "lucide-solid/icons/message-circle-question-mark";
import { createEffect, createSignal, For, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import type { DraftForm } from "../../client/drafts.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { ErrorText } from "../../ui/states.tsx";
import { registerCommands } from "../../workbench/command-registry.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { Field, YES_OR_NO } from "./question-field.tsx";
import { RequestCard } from "./request-card.tsx";

type Body = Extract<ItemBody, { type: "question" }>;

export default function QuestionItem(props: { item: number; body: Body }): JSX.Element {
  const { drafts, isOwner } = useEnvironment();
  const form = drafts.about("thread", useThread().thread.id, "question", String(props.item));
  createEffect(() => props.body.state !== "pending" && form.names().length > 0 && form.discard());
  return (
    <Show when={props.body.state === "pending"} fallback={<Answered body={props.body} />}>
      <RequestCard label="Question" title={props.body.question.message} need="Needs an answer">
        <Show when={isOwner}>
          <QuestionForm body={props.body} form={form} />
        </Show>
      </RequestCard>
    </Show>
  );
}

function QuestionForm(props: { body: Body; form: DraftForm }): JSX.Element {
  const { api } = useEnvironment();
  const { thread } = useThread();
  const { question, requestId } = props.body;
  const fields = question.fields.map((field) => ({
    field,
    draft: props.form.field<QuestionValue | undefined>(field.key, field.default, {
      inMemory: () => field.kind === "secret",
    }),
  }));
  const [problem, setProblem] = createSignal<string>();
  let element!: HTMLFormElement;
  const focus = (): void => element.querySelector<HTMLElement>("a, input, button")?.focus();
  registerCommands(() => [
    { id: "question.focus", title: "Answer the question", icon: MessageCircleQuestion, run: focus },
  ]);

  const answer = (choice: Answer["choice"]): Promise<unknown> =>
    api.conversation.answer
      .mutate({ threadId: thread.id, requestId, choice })
      .catch((error: unknown) => setProblem(messageOf(error)));
  const submit = (event: SubmitEvent): unknown => {
    event.preventDefault();
    const values: QuestionValues = {};
    for (const { field, draft } of fields) {
      const value = parsed(field, draft.get());
      const fault = problemWith(field, value);
      if (fault) return setProblem(`"${field.title}" ${fault}.`);
      if (value !== undefined) values[field.key] = value;
    }
    if (fields.length > 0 && Object.keys(values).length === 0)
      return setProblem("Give an answer, or decline.");
    return answer({ values });
  };
  return (
    <form ref={element} class="flex flex-col gap-3 p-3" onSubmit={submit} onInput={() => setProblem()}>
      <Show when={question.url}>
        {(url) => (
          <a
            href={url()}
            target="_blank"
            rel="noopener noreferrer"
            class="wrap-anywhere flex gap-2 text-primary underline"
          >
            <ExternalLink class="mt-0.75" />
            {url()}
          </a>
        )}
      </Show>
      <For each={fields}>
        {({ field, draft }) => <Field field={field} value={draft.get()} onChange={draft.set} />}
      </For>
      <ErrorText message={problem()} />
      <footer class="flex gap-2">
        <Button type="submit" variant="default" consequential>
          {fields.length > 0 ? "Answer" : "Continue"}
        </Button>
        <Button consequential onClick={() => answer("reject")}>
          Decline
        </Button>
      </footer>
    </form>
  );
}

function parsed({ kind }: QuestionField, typed: QuestionValue | undefined): QuestionValue | undefined {
  const isNumber = (kind === "number" || kind === "integer") && Number.isFinite(Number(typed));
  return isNumber ? Number(typed) : typed;
}

function Answered(props: { body: Body }): JSX.Element {
  const given = (): QuestionField[] =>
    props.body.question.fields.filter(({ key }) => Object.hasOwn(props.body.values, key));
  const describe = ({ key, choices }: QuestionField): string =>
    [props.body.values[key]]
      .flat()
      .map((value) => [...choices, ...YES_OR_NO].find(({ id }) => id === value)?.label ?? value)
      .join(", ");
  return (
    <div class="wrap-anywhere flex gap-2 py-1.5 text-muted-foreground">
      <MessageCircleQuestion class="mt-0.75" />
      <div class="min-w-0">
        <p class="whitespace-pre-wrap">
          {props.body.question.message}{" "}
          <Show when={props.body.state !== "approved"}>
            <Badge>{props.body.state === "rejected" ? "Declined" : "Cancelled"}</Badge>
          </Show>
        </p>
        <Show when={props.body.by}>{(by) => <p class="text-xs">Answered by {by().name}</p>}</Show>
        <For each={given()}>
          {(field) => (
            <p>
              {field.title}: <span class="text-foreground">{describe(field)}</span>
            </p>
          )}
        </For>
      </div>
    </div>
  );
}
