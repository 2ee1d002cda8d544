import { newId } from "@trestle/protocol/ids";
import type { PlannedThread } from "@trestle/protocol/thread";
import { createEffect, createMemo, createSignal, on, onCleanup } from "solid-js";
import type { Environment } from "../../client/environment.ts";
import type { Draft } from "../composer/draft.ts";
import type { NewThreadChoices } from "./new-thread-choices.ts";

/** A stray key, or a draft that comes back from storage, is no reason to make a worktree. */
const EDITS_THAT_SHOW_INTENT = 4;
const LONGEST_PAUSE_MS = 5 * 60_000;

/** Has the bridge prepare a thread while its prompt is typed. The function gives the id to start the next thread with. */
export function prepareWhileTyping(
  { api, state }: Environment,
  choices: NewThreadChoices,
  draft: Draft,
): () => string {
  const [edits, setEdits] = createSignal(0);
  createEffect(
    on(draft.text.get, (text) => {
      setEdits((count) => (text === "" ? 0 : count + 1));
      const pause = setTimeout(() => setEdits(0), LONGEST_PAUSE_MS);
      onCleanup(() => clearTimeout(pause));
    }),
  );
  const plan = createMemo<Omit<PlannedThread, "id"> | undefined>(
    () => {
      const [projectId, provider] = [choices.project()?.id, choices.provider()?.key];
      const needsWorktree = choices.place() === "worktree" && choices.folder()?.kind === "repository";
      const isWanted = edits() >= EDITS_THAT_SHOW_INTENT && needsWorktree && state() === "online";
      if (!isWanted || !projectId || !provider) return undefined;
      return { projectId, provider, baseBranch: choices.base(), mode: choices.settings().mode };
    },
    undefined,
    { equals: (one, other) => JSON.stringify(one) === JSON.stringify(other) },
  );

  let preparedId: string | undefined;
  createEffect(
    on(plan, (wanted) => {
      preparedId = undefined;
      if (!wanted) return;
      preparedId = newId();
      // Whatever goes wrong here is reported when the thread is started.
      onCleanup(api.threads.prepare.subscribe({ ...wanted, id: preparedId }, { onError() {} }).unsubscribe);
    }),
  );
  return () => {
    const id = preparedId ?? newId();
    preparedId = undefined;
    return id;
  };
}
