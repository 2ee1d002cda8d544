import { A } from "@solidjs/router";
import Archive from "lucide-solid/icons/archive";
import { createMemo, createSignal, For, type JSX, Show } from "solid-js";
import { useEnvironment } from "../environments/context.ts";
import { restoreThread, threadActions } from "../threads/thread-actions.ts";
import { isOpenThread, threadPath } from "../threads/thread-state.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { dateTime } from "../ui/format.ts";
import { Menu } from "../ui/menu.tsx";
import { EmptyState } from "../ui/states.tsx";
import { Row, RowList, SectionLayout } from "./section-layout.tsx";

const PAGE_SIZE = 50;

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
      description="An archived thread keeps its worktree. A destroyed one keeps its work in git. Both can be restored."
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
                badges={thread.status === "destroyed" && <Badge>Destroyed</Badge>}
                subtitle={`${environment.projects.find(thread.projectId)?.name} · ${dateTime(thread.updatedAt)}`}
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
