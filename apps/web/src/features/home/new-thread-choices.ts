import { useSearchParams } from "@solidjs/router";
import type { Project, ProjectBranches } from "@trestle/protocol/project";
import type { ProviderInfo } from "@trestle/protocol/provider";
import { messageOf } from "@trestle/protocol/refusal";
import type { ThreadSettings } from "@trestle/protocol/thread";
import { type Accessor, createEffect, createMemo, createSignal, on } from "solid-js";
import { browserStore } from "../../client/browser-store.ts";
import type { Environment } from "../../client/environment.ts";
import { environmentOfProject } from "../../client/environments.ts";
import { isWindowFocused } from "../../ui/media.ts";
import type { ComposerSettings } from "../composer/controls.tsx";

type Tuning = Pick<ThreadSettings, "model" | "effort" | "options">;

/** What carries over to the next new thread. Access does not: more of it is chosen each time. */
interface Remembered {
  projectId?: string;
  provider?: string;
  /** By provider. */
  tuning?: Record<string, Tuning>;
}

export type Place = "worktree" | "branch" | "checkout";

/** One more agent for the same prompt. */
export interface Rival {
  provider: string;
  model?: string;
  /** The same repository on another machine. */
  projectId?: string;
}

export interface NewThreadChoices {
  /** Attempts each need a new worktree. */
  mayCompete: Accessor<boolean>;
  rivals: Accessor<Rival[]>;
  setRivals(rivals: Rival[]): void;
  project: Accessor<Project | undefined>;
  setProject(id: string): void;
  provider: Accessor<ProviderInfo | undefined>;
  setProvider(key: string): void;
  providersKnown: Promise<void>;
  /** Undefined while it loads. */
  folder: Accessor<ProjectBranches | { kind: "unreadable"; reason: string } | undefined>;
  place: Accessor<Place>;
  setPlace(place: Place): void;
  /** The one that is shown. Undefined on a detached `HEAD`, and while the folder loads. */
  base: Accessor<string | undefined>;
  setBase(branch: string): void;
  /** The branch to go on with, if that is the place. */
  branch: Accessor<string | undefined>;
  setBranch(branch: string): void;
  settings: Accessor<ComposerSettings>;
  changeSettings(change: ThreadSettings): void;
}

export function createNewThreadChoices({
  api,
  id,
  projects,
  providers,
  state,
}: Environment): NewThreadChoices {
  const key = [id, "new-thread"];
  const [search, setSearch] = useSearchParams<{ project: string; base: string }>();
  const [remembered, setRemembered] = createSignal<Remembered>({});
  const [access, setAccess] = createSignal<Pick<ThreadSettings, "mode"> & { plan: boolean }>({ plan: false });
  const [place, setPlace] = createSignal<Place>("worktree");
  const [base, setBase] = createSignal<string>();
  const [branch, setBranch] = createSignal<string>();
  const [rivals, setRivals] = createSignal<Rival[]>([]);
  const [folder, setFolder] = createSignal<ReturnType<NewThreadChoices["folder"]>>();

  const restored = browserStore
    .get<Remembered>(key)
    .then((saved) => setRemembered((chosen) => ({ ...saved, ...chosen })));
  const remember = (change: Remembered): void => {
    setRemembered((chosen) => ({ ...chosen, ...change }));
    void restored.then(() => browserStore.remember(key, remembered()));
  };
  createEffect(() => projects.find(search.project ?? "") && remember({ projectId: search.project }));

  const project = createMemo(
    () =>
      projects.find(remembered().projectId ?? "") ??
      projects.rows().find(({ hidden }) => !hidden) ??
      projects.rows()[0],
  );
  const provider = createMemo(() => {
    const all = providers() ?? [];
    return (
      all.find((info) => info.key === remembered().provider) ?? all.find((info) => info.isDefault) ?? all[0]
    );
  });

  createEffect(
    on(project, () => [
      setBase(),
      setBranch(),
      setFolder(),
      setRivals((all) => all.map((rival) => (rival.projectId ? { provider: provider()?.key ?? "" } : rival))),
      project()?.repositories?.length && place() === "branch" && setPlace("worktree"),
    ]),
  );
  createEffect(async () => {
    // The user may have switched or made a branch in another window.
    void [isWindowFocused(), project()?.path];
    const projectId = project()?.id;
    if (projectId === undefined || state() !== "online") return;
    const found = await api.projects.branches
      .query({ projectId })
      .catch((error: unknown) => ({ kind: "unreadable" as const, reason: messageOf(error) }));
    if (project()?.id === projectId) setFolder(found);
  });

  const tuning = (): Tuning => remembered().tuning?.[provider()?.key ?? ""] ?? {};

  const mayCompete = (): boolean =>
    place() === "worktree" && [undefined, "repository", "repositories"].includes(folder()?.kind);

  // Nobody watches several agents at once, so attempts are sandboxed where they can be.
  const [hasSandbox, setHasSandbox] = createSignal(false);
  const suitsSandbox = (): boolean =>
    hasSandbox() &&
    mayCompete() &&
    rivals().length > 0 &&
    [provider()?.key, ...rivals().map((rival) => rival.provider)].every((key) => !key?.includes(":"));

  return {
    mayCompete,
    rivals: () => (mayCompete() ? rivals() : []),
    setRivals(next) {
      setRivals(next);
      const machines = [
        api,
        ...next.flatMap(({ projectId }) => environmentOfProject(projectId ?? "")?.api ?? []),
      ];
      Promise.all(machines.map(({ sandbox }) => sandbox.problem.query())).then(
        (problems) => setHasSandbox(!problems.some(Boolean)),
        () => {},
      );
    },
    project,
    setProject: (projectId) => setSearch({ project: projectId, base: undefined }, { replace: true }),
    provider,
    setProvider: (providerKey) => remember({ provider: providerKey }),
    providersKnown: new Promise((resolve) => createEffect(() => providers() && resolve())),
    folder,
    place,
    setPlace,
    base: () => {
      const found = folder();
      return base() ?? search.base ?? ((found?.kind === "repository" && found.current) || undefined);
    },
    setBase,
    branch: () => (place() === "branch" ? branch() : undefined),
    setBranch,
    settings: () => ({
      mode: access().mode ?? (suitsSandbox() ? "sandboxed" : "approval-required"),
      // Nothing can hold an agent in a terminal or a plugin to planning.
      plan: access().plan && (provider()?.kind ?? "acp") === "acp",
      model: tuning().model ?? null,
      effort: tuning().effort ?? null,
      options: tuning().options ?? {},
    }),
    changeSettings({ mode = access().mode, plan = access().plan, ...change }) {
      setAccess({ mode, plan });
      const options = { ...tuning().options, ...change.options };
      remember({
        tuning: { ...remembered().tuning, [provider()?.key ?? ""]: { ...tuning(), ...change, options } },
      });
    },
  };
}
