import type { ItemBody } from "@trestle/protocol/transcript";
import Brain from "lucide-solid/icons/brain";
import { For, type JSX, lazy, Match, Show, Switch } from "solid-js";
import { type Entry, isAsking, type Transcript } from "../../client/transcript.ts";
import { AfterPaint } from "../../ui/after-paint.tsx";
import { CopyButton } from "../../ui/copy.tsx";
import { dateTime } from "../../ui/format.ts";
import { Additions } from "../../workbench/parts.tsx";
import { useThread } from "../../workbench/thread-context.ts";
import { Disclosure } from "./disclosure.tsx";
import { Markdown } from "./markdown.tsx";
import { MessageActions, ON_HOVER, Time } from "./message-actions.tsx";
import { NoticeItem } from "./notice.tsx";
import { type SearchHit, SearchHitContext } from "./search-hit.ts";
import { UserMessage } from "./user-message.tsx";

/** A finished turn folds its tool calls away, so a thread at rest opens without this. */
export const ToolItem = lazy(() => import("./tool.tsx"));
const Compaction = lazy(() => import("./compaction.tsx"));
const MessageChanges = lazy(() => import("./message-changes.tsx"));
const Picture = lazy(() => import("./picture.tsx"));
const PlanDocument = lazy(() => import("./plan-document.tsx"));
const QuestionItem = lazy(() => import("./question.tsx"));
const Todos = lazy(() => import("./todos.tsx"));

type Body<Type extends ItemBody["type"]> = Extract<ItemBody, { type: Type }>;

/** A request is never folded away under its subagent. */
export const isNested = ({ nested }: Transcript, entry: Entry): boolean =>
  nested().has(entry.item().body.parent ?? 0) && !isAsking(entry);

export const holdsHit = (transcript: Transcript, hit: SearchHit | undefined, id: number): boolean =>
  hit !== undefined &&
  (hit.item === id ||
    (transcript
      .nested()
      .get(id)
      ?.some((inner) => holdsHit(transcript, hit, inner.id)) ??
      false));

/** One item. A search hit in it, or in its subagent's work, unfolds what hides that. */
export function Item(props: { entry: Entry; hit: SearchHit | undefined }): JSX.Element {
  const { transcript } = useThread();
  return (
    <SearchHitContext.Provider
      value={() => (holdsHit(transcript, props.hit, props.entry.id) ? props.hit : undefined)}
    >
      <TimelineItem entry={props.entry} hit={props.hit} />
    </SearchHitContext.Provider>
  );
}

function TimelineItem(props: { entry: Entry; hit: SearchHit | undefined }): JSX.Element {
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
      title={as("tool") && !isAsking(props.entry) ? dateTime(item().at) : undefined}
      aria-current={transcript.sought() === id ? "location" : undefined}
      class="min-w-0 scroll-mt-16 rounded-sm aria-[current]:bg-warning/10 aria-[current]:ring-6 aria-[current]:ring-warning/10"
    >
      <Switch>
        <Match when={as("user")}>
          {(body) => (
            <UserMessage text={body().text} attachments={body().attachments} steered={body().steers}>
              <Show when={body().changes}>{(changes) => <MessageChanges changes={changes()} />}</Show>
              <MessageActions item={id} at={item().at} message={body()} />
            </UserMessage>
          )}
        </Match>
        <Match when={as("agent")}>
          {(body) => (
            <div class="group/message relative">
              <Markdown text={body().text} streaming={streaming()} class="py-2 text-base" />
              <Show when={!streaming()}>
                <div
                  class={`${ON_HOVER} absolute -top-2 right-0 rounded-md border bg-background pl-1.5 pointer-coarse:static pointer-coarse:border-0`}
                >
                  <Additions
                    place="message"
                    context={{ threadId: thread.id, itemId: id, role: "agent", text: body().text }}
                  />
                  <span class="contents pointer-coarse:hidden">
                    <AfterPaint>
                      <Time at={item().at} />
                      <CopyButton text={body().text} label="Copy message" />
                    </AfterPaint>
                  </span>
                </div>
              </Show>
            </div>
          )}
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
        <Match when={as("plan")}>{(body) => <Todos steps={body().steps} />}</Match>
        <Match when={as("tool")?.call.plan !== undefined && as("tool")}>
          {(body) => <PlanDocument item={id} text={body().call.plan ?? ""} approval={body().approval} />}
        </Match>
        <Match when={as("tool")}>
          {(body) => (
            <ToolItem
              call={body().call}
              approval={body().approval}
              steps={transcript.nested().get(id)?.length}
            >
              <For each={transcript.nested().get(id)}>
                {(inner) => (
                  <Show when={isNested(transcript, inner)}>
                    <Item entry={inner} hit={props.hit} />
                  </Show>
                )}
              </For>
            </ToolItem>
          )}
        </Match>
        <Match when={as("question")}>{(body) => <QuestionItem item={id} body={body()} />}</Match>
        <Match when={as("image")}>{(body) => <Picture image={body().image} />}</Match>
        <Match when={as("compaction")}>{(body) => <Compaction body={body()} />}</Match>
        <Match when={as("notice")}>
          {(body) => <NoticeItem item={id} notice={body()} isLast={isLast()} />}
        </Match>
      </Switch>
    </div>
  );
}

const firstLine = (text: string): string =>
  text.trimStart().slice(0, 200).replace(/\n.*/s, "").replaceAll("**", "");
