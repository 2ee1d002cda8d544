import type { Thread } from "@trestle/protocol/thread";
import ListOrdered from "lucide-solid/icons/list-ordered";
import { For, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import type { Environment } from "../../client/environment.ts";
import { environments, ownedEnvironments } from "../../client/environments.ts";
import { InEach, InEnvironment } from "../../client/scope.tsx";
import { hasWorkToLand } from "../../features/queue/queue-actions.ts";
import { EmptyState } from "../../ui/states.tsx";
import { OwnerOnly } from "../../workbench/owner-only.tsx";
import { SectionLayout } from "../../workbench/section-layout.tsx";
import { TitleBar } from "../../workbench/title-bar.tsx";
import { BaseQueue } from "./base-queue.tsx";

const concerned = ({ threads }: Environment): Thread[] =>
  threads.rows().filter((thread) => thread.landing || hasWorkToLand(thread));

const baseOf = ({ projectId, baseBranch }: Thread): string => `${projectId} ${baseBranch}`;

export default function QueuePage(): JSX.Element {
  return (
    <div data-t3-region="landing-queue" class="flex h-full min-w-0 flex-1 flex-col bg-background">
      <TitleBar title="Landing queue" />
      <div class="flex min-h-0 flex-1 flex-col overflow-y-auto">
        <InEnvironment environment={environments()[0]}>
          <OwnerOnly what="The landing queue">
            <SectionLayout
              title="One after another"
              description="Each thread is checked on top of those before it, and its base moves only if that passes."
            >
              <InEach of={ownedEnvironments()}>
                <Bases />
              </InEach>
              <Show when={ownedEnvironments().flatMap(concerned).length === 0}>
                <EmptyState
                  icon={ListOrdered}
                  title="Nothing to land"
                  description="Threads appear here once they have changes in a worktree of their own."
                />
              </Show>
            </SectionLayout>
          </OwnerOnly>
        </InEnvironment>
      </div>
    </div>
  );
}

function Bases(): JSX.Element {
  const environment = useEnvironment();
  return (
    <For each={[...new Set(concerned(environment).map(baseOf))]}>
      {(base) => <BaseQueue threads={concerned(environment).filter((thread) => baseOf(thread) === base)} />}
    </For>
  );
}
