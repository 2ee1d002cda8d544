import type { ItemBody, PlanStep } from "@trestle/protocol/transcript";
import Brain from "lucide-solid/icons/brain";
import Circle from "lucide-solid/icons/circle";
import CircleCheck from "lucide-solid/icons/circle-check";
import CircleDot from "lucide-solid/icons/circle-dot";
import { Index, type JSX, Match, Switch } from "solid-js";
import { Dynamic } from "solid-js/web";
import type { Entry } from "../../client/transcript.ts";
import type { Icon } from "../../ui/button.tsx";
import { useThread } from "../../workbench/thread-context.ts";
import { Disclosure } from "./disclosure.tsx";
import { Markdown } from "./markdown.tsx";
import { NoticeItem } from "./notice.tsx";
import { ToolItem } from "./tool.tsx";
import { UserMessage } from "./user-message.tsx";

type Body<Type extends ItemBody["type"]> = Extract<ItemBody, { type: Type }>;

export function TimelineItem(props: { entry: Entry }): JSX.Element {
  const { thread, transcript } = useThread();
  const { id, item } = props.entry;
  const isLast = (): boolean => !transcript.hasNewer() && transcript.entries().at(-1)?.id === id;
  const streaming = (): boolean => thread.activity === "busy" && isLast();
  const as = <Type extends ItemBody["type"]>(type: Type): Body<Type> | undefined => {
    const { body } = item();
    return body.type === type ? (body as Body<Type>) : undefined;
  };
  return (
    <div
      data-item={item().body.type}
      aria-current={transcript.sought() === id ? "location" : undefined}
      class="min-w-0 scroll-mt-16 rounded-sm aria-[current]:bg-warning/10 aria-[current]:ring-6 aria-[current]:ring-warning/10"
    >
      <Switch>
        <Match when={as("user")}>
          {(body) => <UserMessage text={body().text} attachments={body().attachments} at={item().at} />}
        </Match>
        <Match when={as("agent")}>
          {(body) => <Markdown text={body().text} streaming={streaming()} class="py-2 text-base" />}
        </Match>
        <Match when={as("thought")}>
          {(body) => (
            <Disclosure
              icon={<Brain />}
              summary={streaming() ? "Thinking…" : "Thought"}
              aside={firstLine(body().text)}
            >
              <Markdown
                text={body().text}
                streaming={streaming()}
                class="ml-1.5 border-l pl-4 text-muted-foreground"
              />
            </Disclosure>
          )}
        </Match>
        <Match when={as("plan")}>{(body) => <Plan steps={body().steps} />}</Match>
        <Match when={as("tool")}>
          {(body) => <ToolItem call={body().call} approval={body().approval} />}
        </Match>
        <Match when={as("notice")}>{(body) => <NoticeItem notice={body()} isLast={isLast()} />}</Match>
      </Switch>
    </div>
  );
}

const firstLine = (text: string): string =>
  text.trimStart().slice(0, 200).replace(/\n.*/s, "").replaceAll("**", "");

const STEP_LOOKS: Record<PlanStep["status"], { icon: Icon; color: string; label: string }> = {
  pending: { icon: Circle, color: "text-input", label: "To do" },
  in_progress: { icon: CircleDot, color: "text-info", label: "In progress" },
  completed: { icon: CircleCheck, color: "text-success", label: "Done" },
};

function Plan(props: { steps: PlanStep[] }): JSX.Element {
  const done = (): number => props.steps.filter((step) => step.status === "completed").length;
  return (
    <section aria-label="Plan" class="my-2 rounded-lg border px-3 py-2">
      <h3 class="mb-1 flex justify-between font-medium">
        Plan
        <span class="font-normal text-muted-foreground text-xs leading-5">
          {done()} of {props.steps.length}
        </span>
      </h3>
      <ol>
        <Index each={props.steps}>
          {(step) => (
            <li
              class="wrap-anywhere flex gap-2 py-0.5"
              classList={{ "text-muted-foreground": step().status === "completed" }}
            >
              <Dynamic
                component={STEP_LOOKS[step().status].icon}
                class={`mt-0.75 ${STEP_LOOKS[step().status].color}`}
              />
              <span class="sr-only">{STEP_LOOKS[step().status].label}:</span>
              {step().text}
            </li>
          )}
        </Index>
      </ol>
    </section>
  );
}
