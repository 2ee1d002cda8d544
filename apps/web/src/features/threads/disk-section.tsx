import { A } from "@solidjs/router";
import { LIMITS } from "@trestle/protocol/limits";
import type { Thread, WorktreeUse } from "@trestle/protocol/thread";
import HardDrive from "lucide-solid/icons/hard-drive";
import { type Accessor, createMemo, For, type JSX, mapArray, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { age, count, fileSize } from "../../ui/format.ts";
import { EmptyState } from "../../ui/states.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { Row, RowList, SectionLayout } from "../../workbench/section-layout.tsx";
import { threadPath } from "../../workbench/thread-state.tsx";
import { measure } from "./measure.ts";
import { restoreThread } from "./thread-actions.ts";

interface Measured {
  thread: Thread;
  use: Accessor<WorktreeUse | undefined>;
}

const sizeOf = (rows: Measured[]): string =>
  fileSize(rows.reduce((sum, { use }) => sum + (use()?.bytes ?? 0), 0));

export default function DiskSection(): JSX.Element {
  const environment = useEnvironment();
  const threads = createMemo(() =>
    environment.threads.rows().filter(({ worktree, status }) => worktree && status !== "destroyed"),
  );
  const rows = createMemo(mapArray(threads, (thread): Measured => ({ thread, use: measure(thread).value })));
  const spare = (): Measured[] => rows().filter(({ thread, use }) => use()?.spare && !thread.freed);
  const askToFree = (chosen: Measured[]): void =>
    openDialog(
      () => import("./free-dialog.tsx"),
      { threads: chosen.map(({ thread }) => ({ ...thread })) },
      environment,
    );
  const state = ({ thread, use }: Measured): JSX.Element => {
    if (thread.freed) return <Badge>Freed</Badge>;
    return thread.landed ? <Badge variant="success">Landed</Badge> : use()?.spare && <Badge>Idle</Badge>;
  };
  return (
    <SectionLayout
      title="Disk"
      description={`Worktrees take ${sizeOf(rows())}. One that has landed, or has been idle for ${LIMITS.idleDays} days, is spare. Restore brings back one that you free.`}
      actions={
        <Show when={spare().length > 0}>
          <Button variant="default" onClick={() => askToFree(spare())}>
            Free {count(spare().length, "spare worktree")}…
          </Button>
        </Show>
      }
    >
      <Show
        when={rows().length > 0}
        fallback={
          <EmptyState
            icon={HardDrive}
            title="No worktrees"
            description="Each new thread gets one, unless it runs in the checkout."
          />
        }
      >
        <RowList label="Worktrees">
          <For each={rows()}>
            {(row) => (
              <Row
                title={
                  <A href={threadPath(row.thread)} class="hover:underline">
                    {row.thread.title}
                  </A>
                }
                badges={state(row)}
                subtitle={[
                  row.use() ? sizeOf([row]) : "Measuring…",
                  environment.projects.find(row.thread.projectId)?.name,
                  age(row.thread.updatedAt),
                ].join(" · ")}
                actions={
                  row.thread.freed ? (
                    <Button onClick={() => restoreThread(environment, row.thread.id)}>Restore</Button>
                  ) : (
                    <Button onClick={() => askToFree([row])}>Free…</Button>
                  )
                }
              />
            )}
          </For>
        </RowList>
      </Show>
    </SectionLayout>
  );
}
