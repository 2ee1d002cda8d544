import type { ItemBody } from "@trestle/protocol/transcript";
import Brain from "lucide-solid/icons/brain";
import { For, type JSX, lazy, Match, Show, Switch } from "solid-js";
import { type Entry, isAsking } from "../../client/transcript.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { Disclosure } from "./disclosure.tsx";
import { Markdown } from "./markdown.tsx";
import { NoticeItem } from "./notice.tsx";
import { type SearchHit, SearchHitContext } from "./search-hit.ts";
import { ToolItem } from "./tool.tsx";
import { UserMessage } from "./user-message.tsx";

const Compaction = lazy(() => import("./compaction.tsx"));
const Picture = lazy(() => import("./picture.tsx"));
const PlanDocument = lazy(() => import("./plan-document.tsx"));
const QuestionItem = lazy(() => import("./question.tsx"));
const Todos = lazy(() => import("./todos.tsx"));

type Body<Type extends ItemBody["type"]> = Extract<ItemBody, { type: Type }>;

/** The conversation's items, or with `parent` a subagent's. A request is never folded away under its subagent. */
export function TimelineItems(props: { hit: SearchHit | undefined; parent?: number }): JSX.Element {
  const { entries, nested } = useThread().transcript;
  const isHere = (entry: Entry): boolean => {
    const isFolded = nested().has(entry.item().body.parent ?? 0) && !isAsking(entry);
    return isFolded === (props.parent !== undefined);
  };
  const holdsHit = ({ id }: Entry): boolean =>
    props.hit?.item === id || (nested().get(id)?.some(holdsHit) ?? false);
  return (
    <For each={props.parent === undefined ? entries() : nested().get(props.parent)}>
      {(entry) => (
        <Show when={isHere(entry)}>
          <SearchHitContext.Provider value={() => (props.hit && holdsHit(entry) ? props.hit : undefined)}>
            <TimelineItem entry={entry} hit={props.hit} />
          </SearchHitContext.Provider>
        </Show>
      )}
    </For>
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
      aria-current={transcript.sought() === id ? "location" : undefined}
      class="min-w-0 scroll-mt-16 rounded-sm aria-[current]:bg-warning/10 aria-[current]:ring-6 aria-[current]:ring-warning/10"
    >
      <Switch>
        <Match when={as("user")}>
          {(body) => (
            <UserMessage
              text={body().text}
              attachments={body().attachments}
              at={item().at}
              steered={body().steers}
            />
          )}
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
              <TimelineItems hit={props.hit} parent={id} />
            </ToolItem>
          )}
        </Match>
        <Match when={as("question")}>{(body) => <QuestionItem item={id} body={body()} />}</Match>
        <Match when={as("image")}>{(body) => <Picture image={body().image} />}</Match>
        <Match when={as("compaction")}>{(body) => <Compaction body={body()} />}</Match>
        <Match when={as("notice")}>{(body) => <NoticeItem notice={body()} isLast={isLast()} />}</Match>
      </Switch>
    </div>
  );
}

const firstLine = (text: string): string =>
  text.trimStart().slice(0, 200).replace(/\n.*/s, "").replaceAll("**", "");
