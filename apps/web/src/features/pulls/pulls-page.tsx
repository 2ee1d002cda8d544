import { LIMITS } from "@trestle/protocol/limits";
import type { Project } from "@trestle/protocol/project";
import type { GhProblem, PullRequestList } from "@trestle/protocol/pull-request";
import GitPullRequest from "lucide-solid/icons/git-pull-request";
import RefreshCw from "lucide-solid/icons/refresh-cw";
import { createSignal, For, type JSX, onCleanup, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import type { Environment } from "../../client/environment.ts";
import { environments, hasSeveral, ownedEnvironments } from "../../client/environments.ts";
import { createQuery, Pending } from "../../client/query.tsx";
import { InEach, InEnvironment } from "../../client/scope.tsx";
import { Button } from "../../ui/button.tsx";
import { CommandLine } from "../../ui/copy.tsx";
import { isPageVisible } from "../../ui/media.ts";
import { EmptyState, Spinner } from "../../ui/states.tsx";
import { EnvironmentName } from "../../workbench/environment-name.tsx";
import { OwnerOnly } from "../../workbench/owner-only.tsx";
import { RowList, SectionLayout } from "../../workbench/section-layout.tsx";
import { TitleBar } from "../../workbench/title-bar.tsx";
import { PullRow } from "./pull-row.tsx";

const REFRESH_MS = 120_000;

export default function PullsPage(): JSX.Element {
  return (
    <div data-t3-region="pull-requests" class="flex h-full min-w-0 flex-1 flex-col bg-background">
      <TitleBar title="Pull requests" />
      <div class="flex min-h-0 flex-1 flex-col overflow-y-auto">
        <InEnvironment environment={environments()[0]}>
          <OwnerOnly what="Pull requests">
            <AllPulls />
          </OwnerOnly>
        </InEnvironment>
      </div>
    </div>
  );
}

function AllPulls(): JSX.Element {
  const [round, setRound] = createSignal(0);
  const refresh = (): void => void setRound(round() + 1);
  const timer = setInterval(() => isPageVisible() && refresh(), REFRESH_MS);
  onCleanup(() => clearInterval(timer));
  const withProjects = (): Environment[] =>
    ownedEnvironments().filter((environment) => shownProjects(environment).length > 0);
  return (
    <SectionLayout
      title="Open pull requests"
      description="From GitHub, through your own gh."
      actions={
        <Button onClick={refresh}>
          <RefreshCw />
          Refresh
        </Button>
      }
    >
      <InEach of={withProjects()}>
        <EnvironmentPulls round={round()} />
      </InEach>
      <Show when={withProjects().length === 0}>
        <EmptyState
          icon={GitPullRequest}
          title="No projects"
          description="Add a project to see its pull requests."
        />
      </Show>
    </SectionLayout>
  );
}

const shownProjects = ({ projects }: Environment): Project[] =>
  projects.rows().filter(({ hidden }) => !hidden);

function EnvironmentPulls(props: { round: number }): JSX.Element {
  const environment = useEnvironment();
  // A missing or signed-out gh is the same for every project on a machine, and is said once.
  const [setup, setSetup] = createSignal<GhProblem>();
  return (
    <>
      <Show when={setup()}>
        {(problem) => (
          <div role="alert" class="flex flex-col gap-2 rounded-lg border border-warning/50 bg-warning/8 p-3">
            <p>
              {problem().text} Run this on{" "}
              {hasSeveral() ? environment.name() : "the machine where Trestle runs"}, then refresh.
            </p>
            <CommandLine command={problem().command ?? ""} />
          </div>
        )}
      </Show>
      <div class="flex flex-col gap-5" hidden={setup() !== undefined}>
        <For each={shownProjects(environment)}>
          {(project) => <ProjectPulls project={project} round={props.round} onSetup={setSetup} />}
        </For>
      </div>
    </>
  );
}

function ProjectPulls(props: {
  project: Project;
  round: number;
  onSetup(problem: GhProblem | undefined): void;
}): JSX.Element {
  const { api } = useEnvironment();
  const projectId = props.project.id;
  const list = createQuery(async () => {
    void props.round;
    const answer = await api.pulls.list.query({ projectId });
    if (!("problem" in answer) || answer.problem.reason === "not-github") props.onSetup(undefined);
    else if (answer.problem.command) props.onSetup(answer.problem);
    return answer;
  });
  const draw = (answer: PullRequestList): JSX.Element => {
    if ("problem" in answer) return <p class="wrap-anywhere text-muted-foreground">{answer.problem.text}</p>;
    if (answer.pulls.length === 0) return <p class="text-muted-foreground">No open pull requests.</p>;
    return (
      <>
        <RowList label={`Pull requests of ${props.project.name}`}>
          <For each={answer.pulls}>{(pull) => <PullRow projectId={projectId} pull={pull} />}</For>
        </RowList>
        {answer.cut && (
          <p class="text-muted-foreground text-xs">Only the newest {LIMITS.pullRequests} are shown.</p>
        )}
      </>
    );
  };
  return (
    <section class="flex flex-col gap-1.5">
      <h3 class="flex items-center gap-2 font-medium">
        {props.project.name}
        <EnvironmentName />
        <Show when={list.loading() && list.value()}>
          <Spinner class="text-muted-foreground" />
        </Show>
      </h3>
      <Show
        when={list.value()}
        keyed
        fallback={<Pending what="the pull requests" problem={list.problem()} onRetry={list.reload} />}
      >
        {draw}
      </Show>
    </section>
  );
}
