import { isQueued } from "@trestle/protocol/landing-queue";
import type { Opinion } from "@trestle/protocol/opinion";
import type { BranchState, ChangedFile, Diff, ReviewState } from "@trestle/protocol/review";
import FileDiff from "lucide-solid/icons/file-diff";
import {
  type Accessor,
  createEffect,
  createMemo,
  createSignal,
  type JSX,
  mapArray,
  onCleanup,
  Show,
} from "solid-js";
import { createStore } from "solid-js/store";
import { Virtualizer, type VirtualizerHandle } from "virtua/solid";
import { useEnvironment } from "../../client/context.ts";
import { Pending } from "../../client/query.tsx";
import { count } from "../../ui/format.ts";
import { isPageVisible } from "../../ui/media.ts";
import { EmptyState } from "../../ui/states.tsx";
import { useThread } from "../../workbench/thread-context.ts";
import { MovedProjectOffer } from "../projects/moved-project.tsx";
import { ChangeTree } from "./change-tree.tsx";
import { registerDiffKeys } from "./diff-keys.ts";
import { FileCard, type Unfolding } from "./file-card.tsx";
import { LandBar } from "./land-bar.tsx";
import { notesOf } from "./notes.ts";
import { OpinionBar } from "./opinion-bar.tsx";
import { followPull } from "./pull-strip.tsx";
import { diffLook, ReviewContext, useReview } from "./review-context.ts";
import { type ScopeId, scopeOf } from "./scope.ts";
import { StrayComments } from "./stray-comments.tsx";
import { Toolbar } from "./toolbar.tsx";

type Ready = Extract<ReviewState, { kind: "ready" }> & { scope: ScopeId };

const WHY_EMPTY: Partial<Record<ScopeId, string>> = {
  all: "Files appear here as they are changed.",
  uncommitted: "Everything is committed.",
  queued: "Nothing has changed since it was queued.",
  unseen: "Nothing has changed since you last looked.",
};

export default function ChangesPanel(): JSX.Element {
  const subject = { environment: useEnvironment(), thread: useThread().thread };
  const notes = notesOf(subject);
  const [ready, setReady] = createSignal<Ready>();
  const [problem, setProblem] = createSignal<string>();
  const fail = (reason: string): void => {
    setReady();
    setProblem(reason);
    notes.set({ scope: "all" });
  };

  const show = (state: Ready): void => {
    const { commit } = scopeOf(state.scope);
    if (commit && !state.branches.some(({ commits }) => commits.some(({ id }) => id === commit)))
      notes.set({ scope: "all" });
    else setReady(state);
  };

  createEffect(() => {
    const { api, isOwner } = subject.environment;
    if (isOwner && isPageVisible())
      onCleanup(api.review.look.subscribe({ threadId: subject.thread.id }, { onData() {} }).unsubscribe);
  });

  // The bridge keeps asking git for as long as anyone watches.
  createEffect(() => {
    if (!isPageVisible()) return;
    const { scope } = notes.state;
    const subscription = subject.environment.api.review.watch.subscribe(
      { threadId: subject.thread.id, ...scopeOf(scope) },
      {
        onData: (state) => (state.kind === "ready" ? show({ ...state, scope }) : fail(state.reason)),
        onError: (error) => fail(error.message),
      },
    );
    onCleanup(subscription.unsubscribe);
  });

  const scope = createMemo(() => ready()?.scope ?? "all");
  const branches = (): BranchState[] => ready()?.branches ?? [];
  const followed = mapArray(
    () => branches().map(({ repository }) => repository),
    (name) =>
      [name, followPull(subject, () => branches().find(({ repository }) => repository === name))] as const,
  );
  const pulls = createMemo(() => new Map(followed()));
  const [opinion, setOpinion] = createSignal<Opinion | null>(null);
  if (subject.environment.isOwner)
    onCleanup(
      subject.environment.api.opinions.watch.subscribe(
        { threadId: subject.thread.id },
        { onData: setOpinion },
      ).unsubscribe,
    );
  createEffect(
    () => notes.state.scope === "queued" && !isQueued(subject.thread.landing) && notes.set({ scope: "all" }),
  );
  const pending = (
    <>
      <Pending what="the changes" problem={problem()} />
      <Show when={problem() && subject.environment.isOwner}>
        <MovedProjectOffer projectId={subject.thread.projectId} />
      </Show>
    </>
  );
  return (
    <ReviewContext.Provider value={{ subject, notes, scope, branches, pulls, opinion }}>
      <Show when={ready()} fallback={pending}>
        {(state) => (
          <div class="@container flex min-h-0 flex-1 flex-col">
            <Toolbar {...state()} />
            <OpinionBar />
            <StrayComments files={state().diff.files} />
            <Show when={scope()} keyed>
              {(_) => <FileList diff={state().diff} />}
            </Show>
            <Show when={subject.environment.isOwner}>
              <LandBar version={state().diff.version} />
            </Show>
          </div>
        )}
      </Show>
    </ReviewContext.Provider>
  );
}

function FileList(props: { diff: Diff }): JSX.Element {
  const { scope } = useReview();
  const byPath = createMemo(() => new Map(props.diff.files.map((file) => [file.path, file])));
  // Strings, so that a file keeps its card while the list changes around it.
  const paths = createMemo(() => [...byPath().keys()]);
  // Here, since a card that scrolls out of sight is thrown away.
  const [unfolded, setUnfolded] = createStore<Record<string, Unfolding>>({});
  let list: VirtualizerHandle | undefined;
  let scroller: HTMLDivElement | undefined;
  registerDiffKeys({ paths, element: () => scroller, handle: () => list });

  const card = (file: Accessor<ChangedFile>): JSX.Element => {
    const key = `/${file().path}`;
    return (
      <FileCard
        file={file()}
        unfolding={unfolded[key] ?? {}}
        onUnfold={(change) => setUnfolded(key, change)}
      />
    );
  };

  return (
    <Show
      when={paths().length > 0}
      fallback={
        <EmptyState
          icon={FileDiff}
          title="No changes"
          description={WHY_EMPTY[scope()] ?? "No file changed in this step."}
        />
      }
    >
      <Show when={props.diff.fileCount > paths().length}>
        <p role="status" class="border-b bg-warning/8 px-3 py-1.5 text-warning-foreground text-xs">
          Showing {paths().length.toLocaleString()} of {count(props.diff.fileCount, "file")}. The rest would
          be committed too, so add generated files to .gitignore.
        </p>
      </Show>
      <div class="flex min-h-0 flex-1 @max-2xl:flex-col">
        <Show when={diffLook().tree}>
          <ChangeTree
            files={props.diff.files}
            onChoose={(path) => list?.scrollToIndex(paths().indexOf(path))}
          />
        </Show>
        <div ref={scroller} class="min-h-0 min-w-0 flex-1 overflow-y-auto [overflow-anchor:none]">
          <Virtualizer
            ref={(handle) => {
              list = handle;
            }}
            data={paths()}
            itemSize={120}
          >
            {(path) => <Show when={byPath().get(path)}>{card}</Show>}
          </Virtualizer>
        </div>
      </div>
    </Show>
  );
}
