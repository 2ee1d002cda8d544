import { useSearchParams } from "@solidjs/router";
import ArrowDown from "lucide-solid/icons/arrow-down";
import CircleAlert from "lucide-solid/icons/circle-exclamation-point";
import MessageSquare from "lucide-solid/icons/message-square";
import WifiOff from "lucide-solid/icons/wifi-off";
import {
  createEffect,
  createSignal,
  type JSX,
  lazy,
  Match,
  on,
  onCleanup,
  onMount,
  Show,
  Switch,
} from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Button } from "../../ui/button.tsx";
import { EmptyState, ErrorText, Loading } from "../../ui/states.tsx";
import { registerCommands } from "../../workbench/command-registry.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { useIsAddressed } from "../../workbench/thread-scope.ts";
import { ToolItem } from "./item.tsx";
import type { SearchHit } from "./search-hit.ts";
import { Tail } from "./tail.tsx";
import { Turns } from "./turns.tsx";

const FindBar = lazy(() => import("./find-bar.tsx"));

const MOST_FETCHED_UNASKED = 1500;
const AT_END_PX = 32;
/** More than the composer gives up when it folds, which would otherwise bring the end back into view. */
const FAR_PX = 320;
const LOAD_OLDER_PX = 600;

export function Timeline(): JSX.Element {
  const environment = useEnvironment();
  const { thread, detail, transcript } = useThread();
  let scroller!: HTMLDivElement;
  let content!: HTMLDivElement;
  let lastTop = 0;

  const toEnd = (): void => {
    scroller.scrollTop = scroller.scrollHeight;
    lastTop = scroller.scrollTop;
  };

  const isAtEnd = (): boolean =>
    scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < AT_END_PX && !transcript.hasNewer();

  const onScroll = (): void => {
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    // Only scrolling up stops following. Content that grows also leaves the end, for a moment.
    const distance = scrollHeight - scrollTop - clientHeight;
    if (isAtEnd()) transcript.setFollowing(true);
    else if (scrollTop < lastTop) transcript.setFollowing(false);
    if (distance > FAR_PX && !transcript.following()) transcript.setFarFromEnd(true);
    lastTop = scrollTop;
    if (scrollTop < LOAD_OLDER_PX && !transcript.following() && !transcript.problem()) void loadOlder();
  };

  /** Keeps the reader's place, which Safari does not do by itself, nor any browser at the very top. */
  const loadOlder = async (): Promise<void> => {
    const anchor = content.querySelector<HTMLElement>("[data-item]");
    const before = anchor?.offsetTop ?? 0;
    await transcript.load();
    const added = (anchor?.offsetTop ?? 0) - before;
    if (added > 0) scroller.scrollTop = lastTop + added;
  };

  onMount(() => {
    // Content that shrinks can bring the end into view without any scrolling.
    const observer = new ResizeObserver(() =>
      transcript.following() ? toEnd() : isAtEnd() && transcript.setFollowing(true),
    );
    observer.observe(content);
    observer.observe(scroller);
    onCleanup(() => observer.disconnect());
  });
  createEffect(on(transcript.following, (following) => following && toEnd()));

  // A long turn folds to a few lines, which must not leave the page empty or cut its question off.
  createEffect(
    on([transcript.entries, transcript.turns, transcript.loaded], ([entries, turns]) => {
      const first = entries[0]?.id ?? 0;
      const cut = turns.findLast(({ firstItem }) => firstItem <= first);
      const isCutNearEnd =
        cut?.endedAt && cut.firstItem < first && scroller.scrollHeight < 2 * scroller.clientHeight;
      const isShort = isCutNearEnd || scroller.scrollHeight <= scroller.clientHeight;
      if (
        isShort &&
        transcript.loaded() &&
        transcript.hasOlder() &&
        !transcript.problem() &&
        entries.length < MOST_FETCHED_UNASKED
      )
        setTimeout(transcript.load);
    }),
  );

  createEffect(() => thread.turn && ToolItem.preload().catch(() => {}));

  // A search result leads here.
  const [search, setSearch] = useSearchParams<Record<keyof SearchHit, string>>();
  const [hit, setHit] = createSignal<SearchHit>();
  let marking: typeof import("./show-hit.ts") | undefined;
  const goTo = async (found: SearchHit | undefined): Promise<void> => {
    [marking] = await Promise.all([
      import("./show-hit.ts"),
      ToolItem.preload(),
      transcript.seek(found?.item),
    ]);
    setHit(found);
  };
  const [finding, setFinding] = createSignal(0);
  registerCommands(() => [
    { id: "thread.find", title: "Find in this thread", run: () => setFinding(finding() + 1) },
  ]);
  const isAddressed = useIsAddressed();
  createEffect(async () => {
    const item = Number(search.item);
    if (!item || !isAddressed() || !transcript.loaded()) return;
    const { before = "", match = "", after = "" } = search;
    await goTo({ item, before: String(before), match: String(match), after: String(after) });
    if (!content.isConnected) return;
    setSearch(
      { item: undefined, before: undefined, match: undefined, after: undefined },
      { replace: true, scroll: false },
    );
  });
  createEffect(
    on(hit, (found) => {
      const item = content.querySelector("[data-item][aria-current]");
      if (!found || !item || !marking) return;
      onCleanup(marking.showHit(found, item, scroller));
      onScroll();
    }),
  );

  const isEmpty = (): boolean =>
    transcript.entries().length + detail.queue.length + environment.outbox.unsent(thread.id).length === 0;

  return (
    <div data-t3-region="timeline" class="relative flex min-h-0 flex-1 flex-col">
      <Show when={finding() > 0}>
        <FindBar asked={finding()} onFound={goTo} onClose={() => setFinding(0)} />
      </Show>
      <div
        ref={scroller}
        role="log"
        aria-label="Conversation"
        aria-live="off"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: or keys could not scroll it in Safari
        tabIndex={0}
        class="relative flex-1 overflow-y-auto"
        // As old items are let go, the browser's anchoring would scroll up, and that would stop the following.
        style={{ "overflow-anchor": transcript.following() ? "none" : "auto" }}
        onScroll={onScroll}
      >
        <div
          ref={content}
          class="mx-auto flex min-h-full w-full max-w-3xl flex-col px-4 py-4 max-md:justify-end md:px-7"
        >
          <Switch>
            <Match when={transcript.loaded() || transcript.entries().length > 0}>
              <Show when={transcript.hasOlder()}>
                <Button variant="ghost-muted" size="sm" class="mb-2 self-center" onClick={loadOlder}>
                  Show earlier messages
                </Button>
              </Show>
              <ErrorText message={transcript.problem()} />
              <Turns hit={hit()} />
              <Show when={transcript.hasNewer()}>
                <Button
                  variant="ghost-muted"
                  size="sm"
                  class="mt-2 mb-8 self-center"
                  onClick={transcript.loadNewer}
                >
                  Show later messages
                </Button>
              </Show>
              <Show when={isEmpty()}>
                <EmptyState
                  icon={MessageSquare}
                  title="Nothing here yet"
                  description="Messages appear as they are sent."
                />
              </Show>
            </Match>
            <Match when={environment.state() === "offline"}>
              <EmptyState
                icon={WifiOff}
                title="Waiting for Trestle"
                description="The conversation loads when the connection is back."
              />
            </Match>
            <Match when={transcript.problem()}>
              <EmptyState
                icon={CircleAlert}
                title="The conversation could not be loaded"
                description={transcript.problem()}
              >
                <Button onClick={transcript.load}>Try again</Button>
              </EmptyState>
            </Match>
            <Match when={true}>
              <Loading label="Loading the conversation…" />
            </Match>
          </Switch>
          <Tail />
        </div>
      </div>
      <Show when={!transcript.following()}>
        <Button
          class="absolute bottom-3 self-center rounded-full shadow-popover"
          onClick={() => transcript.setFollowing(true)}
        >
          <ArrowDown />
          {thread.attention === "approval"
            ? "Approval needed"
            : thread.attention === "input"
              ? "Answer needed"
              : "Latest"}
        </Button>
      </Show>
    </div>
  );
}
