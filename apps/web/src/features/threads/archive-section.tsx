import { A } from "@solidjs/router";
import { LIMITS } from "@trestle/protocol/limits";
import type { Thread } from "@trestle/protocol/thread";
import Archive from "lucide-solid/icons/archive";
import { createMemo, createSignal, For, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { dateTime, fileSize } from "../../ui/format.ts";
import { Menu } from "../../ui/menu.tsx";
import { EmptyState } from "../../ui/states.tsx";
import { Row, RowList, SectionLayout } from "../../workbench/section-layout.tsx";
import { isOpenThread, threadPath } from "../../workbench/thread-state.tsx";
import { measure } from "./measure.ts";
import { restoreThread, threadActions } from "./thread-actions.ts";

const PAGE_SIZE = 50;

function DiskUse(props: { thread: Thread }): JSX.Element {
  const use = measure(props.thread);
  return (
    <Show when={use.value()?.bytes}>
      {(size) => <Badge>{props.thread.freed ? "Freed" : `${fileSize(size())} on disk`}</Badge>}
    </Show>
  );
}

function describeTime({ status, worktree, updatedAt }: Thread): string {
  if (status !== "destroyed" || !worktree) return dateTime(updatedAt);
  const end = updatedAt + LIMITS.destroyedDays * 86_400_000;
  return `${end > Date.now() ? "Restorable until" : "Its work expired on"} ${dateTime(end)}`;
}

export default function ArchiveSection(): JSX.Element {
  const environment = useEnvironment();
  const [shown, setShown] = createSignal(PAGE_SIZE);
  const threads = createMemo(() =>
    environment.threads
      .rows()
      .filter((thread) => !isOpenThread(thread))
      .sort((a, b) => b.updatedAt - a.updatedAt),
  );
  return (
    <SectionLayout
      title="Archive"
      description={`An archived thread keeps its worktree. A destroyed one keeps its work for ${LIMITS.destroyedDays} days. Both can be restored.`}
    >
      <Show
        when={threads().length > 0}
        fallback={
          <EmptyState
            icon={Archive}
            title="Nothing is archived"
            description="Archive a thread from its menu when you are done with it."
          />
        }
      >
        <RowList label="Archived threads">
          <For each={threads().slice(0, shown())}>
            {(thread) => (
              <Row
                title={
                  <A href={threadPath(thread)} class="hover:underline">
                    {thread.title}
                  </A>
                }
                badges={
                  <>
                    {thread.status === "destroyed" ? (
                      <Badge>Destroyed</Badge>
                    ) : (
                      thread.worktree && <DiskUse thread={thread} />
                    )}
                    {thread.landed && <Badge variant="success">Landed</Badge>}
                  </>
                }
                subtitle={`${environment.projects.find(thread.projectId)?.name} · ${describeTime(thread)}`}
                actions={
                  <>
                    <Button onClick={() => restoreThread(environment, thread.id)}>Restore</Button>
                    <Menu
                      label={`Actions for ${thread.title}`}
                      actions={threadActions(environment, thread)}
                    />
                  </>
                }
              />
            )}
          </For>
        </RowList>
        <Show when={threads().length > shown()}>
          <Button class="self-center" onClick={() => setShown(shown() + PAGE_SIZE)}>
            Show more
          </Button>
        </Show>
      </Show>
    </SectionLayout>
  );
}
