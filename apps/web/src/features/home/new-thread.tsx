import { A, useNavigate } from "@solidjs/router";
import { LIMITS } from "@trestle/protocol/limits";
import type { ProviderInfo } from "@trestle/protocol/provider";
import { messageOf } from "@trestle/protocol/refusal";
import { SHELL_PROVIDER } from "@trestle/protocol/shell-provider";
import ArrowRight from "lucide-solid/icons/arrow-right";
import Bot from "lucide-solid/icons/bot";
import Folder from "lucide-solid/icons/folder";
import FolderGit2 from "lucide-solid/icons/folder-git-2";
import GitBranch from "lucide-solid/icons/git-branch";
import GitFork from "lucide-solid/icons/git-fork";
import Plus from "lucide-solid/icons/plus";
import SquareTerminal from "lucide-solid/icons/square-terminal";
import { createEffect, createSignal, type JSX, lazy, Match, Show, Switch } from "solid-js";
import { upload } from "../../client/attachments.ts";
import { useEnvironment } from "../../client/context.ts";
import { environmentOfProject, environments, marked, ownedEnvironments } from "../../client/environments.ts";
import { pathIn } from "../../client/page-environment.ts";
import { IconButton } from "../../ui/button.tsx";
import { Picker, type PickerOption } from "../../ui/picker.tsx";
import { ErrorText } from "../../ui/states.tsx";
import { branchOptions } from "../../workbench/branch-options.ts";
import { threadPath } from "../../workbench/thread-state.tsx";
import { Composer } from "../composer/composer.tsx";
import { Draft } from "../composer/draft.ts";
import { MovedProject } from "../projects/moved-project.tsx";
import { createNewThreadChoices, type NewThreadChoices, type Place } from "./new-thread-choices.ts";
import { prepareWhileTyping } from "./preparation.ts";

const Machines = lazy(() => import("../machines/machines.tsx"));
const MoreAttempts = lazy(() => import("./more-attempts.tsx"));

export const PLACES: PickerOption<"worktree" | "checkout">[] = [
  {
    id: "worktree",
    label: "New worktree",
    description: "Its own folder and branch. Your checkout is left alone.",
    icon: GitFork,
  },
  {
    id: "checkout",
    label: "In the checkout",
    description: "Works on the files in the project's own folder.",
    icon: FolderGit2,
  },
];

const EXISTING_BRANCH: PickerOption<Place> = {
  id: "branch",
  label: "An existing branch",
  description: "Goes on with a local or remote branch, in a new worktree.",
  icon: GitBranch,
};

export function agentOptions(providers: ProviderInfo[] = []): PickerOption<string>[] {
  return providers
    .toSorted((a, b) => Number(a.key === SHELL_PROVIDER) - Number(b.key === SHELL_PROVIDER))
    .toSorted((a, b) => Number(b.available) - Number(a.available))
    .map(({ key, label, kind, available }) => ({
      id: key,
      label,
      description: available ? null : "Not installed",
      icon: kind === "terminal" ? SquareTerminal : Bot,
    }));
}

export function NewThread(): JSX.Element {
  const environment = useEnvironment();
  const { api } = environment;
  const navigate = useNavigate();
  const choices = createNewThreadChoices(environment);
  // One draft for all environments, so that choosing a project in another keeps what was typed.
  const draft = new Draft((environments()[0] ?? environment).drafts, "new");
  const nextId = prepareWhileTyping(environment, choices, draft);
  const [starting, setStarting] = createSignal(false);
  const [problem, setProblem] = createSignal<string>();
  // "Trestle is offline" must not outlast its cause.
  createEffect(() => environment.state() === "online" && setProblem());
  // An answer can be lost after the thread was made. Sending the same request again must find that thread.
  let lastTry = { request: "", ids: [""] };

  const start = async (): Promise<void> => {
    setStarting(true);
    setProblem();
    try {
      const outgoing = draft.toMessage();
      const { model, effort, ...access } = choices.settings();
      const request = {
        ...access,
        model: model ?? undefined,
        effort: effort ?? undefined,
        projectId: choices.project()?.id ?? "",
        provider: await chosenProvider(),
        worktree: choices.place() !== "checkout",
        baseBranch: choices.base(),
        fromBranch: choices.branch(),
      };
      if (choices.place() === "branch" && !request.fromBranch && choices.folder()?.kind === "repository")
        throw new Error("Choose the branch to go on with.");
      const untuned = { model: undefined, effort: undefined, options: undefined };
      const agents = [{}, ...choices.rivals().map((rival) => ({ ...untuned, ...rival }))];
      const fingerprint = JSON.stringify([request, agents, outgoing.text, outgoing.files]);
      if (lastTry.request !== fingerprint) lastTry = { request: fingerprint, ids: agents.map(nextId) };
      const [first = ""] = lastTry.ids;
      const attemptId = agents.length > 1 ? first : undefined;
      for (const [index, id] of lastTry.ids.entries()) {
        const own = { ...request, ...agents[index] };
        const machine = environmentOfProject(own.projectId) ?? environment;
        const message = draft.isEmpty ? undefined : await upload(machine, id, outgoing);
        machine.threads.include(await machine.api.threads.create.mutate({ ...own, id, attemptId, message }));
      }
      draft.clear();
      navigate(attemptId ? pathIn(environment, `/attempts/${attemptId}`) : threadPath({ id: first }));
    } catch (error) {
      setProblem(`Not sent. ${messageOf(error)}`);
    } finally {
      setStarting(false);
    }
  };

  /** The page is usable before the bridge has finished looking for agents. */
  const chosenProvider = async (): Promise<string> => {
    if (environment.state() === "offline")
      throw new Error("Trestle is offline. Send it again once it has reconnected.");
    await choices.providersKnown;
    return choices.provider()?.key ?? "";
  };

  return (
    <section aria-label="New thread" class="flex flex-col gap-2">
      <h2 class="mb-1 px-1 font-semibold text-lg">What should an agent work on?</h2>
      <Composer
        projectId={choices.project()?.id}
        draft={draft}
        rows={3}
        side="below"
        placeholder="Describe a task. @ names a file, / a command."
        kind={choices.provider()?.kind}
        offer={choices.provider()?.offer ?? null}
        settings={choices.settings()}
        onSettings={choices.changeSettings}
        searchFiles={(query) =>
          api.projects.searchFiles.query({ projectId: choices.project()?.id ?? "", query })
        }
        sendLabel={
          choices.rivals().length > 0 ? `Start ${choices.rivals().length + 1} attempts` : "Start thread"
        }
        sending={starting()}
        onSend={start}
      />
      <Destination choices={choices} />
      <Show when={choices.rivals().length > 0}>
        <MoreAttempts choices={choices} agentOptions={agentOptions} />
      </Show>
      <Show when={ownedEnvironments().length > 1}>
        <Machines project={choices.project()} onChoose={choices.setProject} />
      </Show>
      <div class="flex flex-col gap-1 px-3 text-muted-foreground">
        <ErrorText message={problem()} />
        <Show when={choices.provider()?.kind === "terminal" && choices.provider()?.available}>
          <p>
            {choices.provider()?.key === SHELL_PROVIDER
              ? "What you write here is run as a command."
              : "This agent runs in a terminal."}{" "}
            <Show when={draft.isEmpty}>
              <button
                type="button"
                class="text-info-foreground underline underline-offset-2"
                disabled={starting()}
                onClick={start}
              >
                Start it with no prompt
              </button>
            </Show>
          </p>
        </Show>
        <Caveats choices={choices} />
      </div>
    </section>
  );
}

function Destination(props: { choices: NewThreadChoices }): JSX.Element {
  const environment = useEnvironment();
  const { providers } = environment;
  const { choices } = props;
  const options = (names: string[]): PickerOption<string>[] =>
    branchOptions(environment, choices.project()?.id, names);
  const repository = (): { current: string | null; branches: string[] } | undefined => {
    const folder = choices.folder();
    return folder?.kind === "repository" ? folder : undefined;
  };
  return (
    <div class="flex flex-wrap items-center gap-0.5 px-1">
      <Picker
        label="Project"
        icon={Folder}
        options={ownedEnvironments().flatMap((environment) =>
          environment.projects
            .rows()
            .filter((project) => !project.hidden || project === choices.project())
            .map(({ id, name, path }) => ({ id, label: marked(name, environment), description: path })),
        )}
        value={choices.project()?.id}
        onChange={choices.setProject}
      />
      <Picker
        label="Agent"
        icon={Bot}
        options={agentOptions(providers())}
        value={choices.provider()?.key}
        onChange={choices.setProvider}
      />
      <Show when={choices.folder()?.kind === "repositories"}>
        <Picker
          label="Runs in"
          options={PLACES}
          value={choices.place() === "checkout" ? "checkout" : "worktree"}
          onChange={choices.setPlace}
        />
      </Show>
      <Show when={repository()}>
        {(found) => (
          <>
            <Picker
              label="Runs in"
              options={[...PLACES, EXISTING_BRANCH]}
              value={choices.place()}
              onChange={choices.setPlace}
            />
            <Show when={choices.place() === "branch"}>
              <Picker
                label="Branch"
                icon={GitBranch}
                options={options(found().branches)}
                value={choices.branch()}
                onChange={choices.setBranch}
              />
            </Show>
            <Show when={choices.place() !== "checkout"}>
              <Picker
                label="Base branch"
                icon={choices.place() === "branch" ? ArrowRight : GitBranch}
                options={options(found().branches)}
                value={choices.base() ?? "HEAD"}
                onChange={choices.setBase}
              />
            </Show>
          </>
        )}
      </Show>
      <Show
        when={choices.mayCompete() && choices.rivals().length + 1 < LIMITS.attempts && choices.provider()}
      >
        {(provider) => (
          <IconButton
            icon={Plus}
            label="Add an attempt"
            title="Add an attempt: the same prompt for one more agent"
            onClick={() => choices.setRivals([...choices.rivals(), { provider: provider().key }])}
          />
        )}
      </Show>
    </div>
  );
}

function Caveats(props: { choices: NewThreadChoices }): JSX.Element {
  const { folder, provider } = props.choices;
  const unreadable = (): string | undefined => {
    const found = folder();
    return found?.kind === "unreadable" ? found.reason : undefined;
  };
  return (
    <>
      <Show when={provider()?.available === false}>
        <p>
          {provider()?.label} is not installed.{" "}
          <A
            href={pathIn(useEnvironment(), "/settings/providers")}
            class="text-info-foreground underline underline-offset-2"
          >
            See how to install an agent
          </A>
          .
        </p>
      </Show>
      <Switch fallback={<ErrorText message={unreadable()} />}>
        <Match when={folder()?.kind === "missing" && props.choices.project()}>
          {(project) => <MovedProject project={project()} />}
        </Match>
        <Match when={folder()?.kind === "no-repository"}>
          <p>This folder is not a git repository, so the agent works in the folder itself.</p>
        </Match>
        <Match when={folder()?.kind === "no-commits"}>
          <p>Nothing here has been committed yet, so the agent works in the folder itself.</p>
        </Match>
      </Switch>
    </>
  );
}
