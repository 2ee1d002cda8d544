import type { Plugin } from "@trestle/protocol/plugin";
import type { Project } from "@trestle/protocol/project";
import type { ProviderInfo } from "@trestle/protocol/provider";
import type { SshEnvironment } from "@trestle/protocol/ssh";
import type { Thread } from "@trestle/protocol/thread";
import { type Accessor, createEffect, createMemo, createSignal, on, onCleanup } from "solid-js";
import { MAIN_URL } from "./base-path.ts";
import { type Connection, connect } from "./connection.ts";
import { createDrafts, type Drafts } from "./drafts.ts";
import { createLiveList, type LiveList } from "./live-list.ts";
import { createOutbox, type Outbox } from "./outbox.ts";
import type { Credential } from "./pairing.ts";
import { createRecentPages, type RecentPages } from "./recent-pages.ts";
import { changePreferences, type Preferences, roster } from "./roster.ts";

/** One bridge, as this page sees it. */
export interface Environment extends Connection {
  id: string;
  url: string;
  /** It served this page. */
  isMain: boolean;
  name: Accessor<string>;
  /** Whether its plugins' frames, styles, themes and assets may reach this page. */
  loadsPluginUi: Accessor<boolean>;
  /** Its lists are only what this browser last saw. */
  isAway: Accessor<boolean>;
  /** This session is the guest of one thread, and has no plugins. */
  isConfined: boolean;
  /** Anyone else can only look, and is shown no control that changes something. */
  isOwner: boolean;
  /** How the main bridge reaches it, if through SSH. */
  tunnel?: Accessor<SshEnvironment | undefined>;
  projects: LiveList<Project>;
  threads: LiveList<Thread>;
  /** Empty for a guest of one thread. */
  plugins: LiveList<Plugin>;
  /** Undefined until it is known, and for guests. */
  providers: Accessor<ProviderInfo[] | undefined>;
  drafts: Drafts;
  outbox: Outbox;
  /** A guest has none, since what they may read can change. */
  recentPages: RecentPages | undefined;
}

export function createEnvironment(credential: Credential, tunnel?: Environment["tunnel"]): Environment {
  const { environmentId: id, url, role } = credential;
  const connection = connect(credential, tunnel && (() => tunnel()?.state));
  const { api, state, status } = connection;
  const isOwner = role === "owner";

  const isMain = url === MAIN_URL;
  const preferences = (): Preferences => roster().preferences[id] ?? {};

  createEffect(
    on(status, (known) => {
      if (known && !tunnel && known.name !== preferences().ownName)
        void changePreferences(id, { ownName: known.name });
    }),
  );

  const [providers, setProviders] = createSignal<ProviderInfo[]>();
  if (isOwner) onCleanup(api.providers.watch.subscribe(undefined, { onData: setProviders }).unsubscribe);

  const environment: Environment = {
    ...connection,
    id,
    url,
    isMain,
    name: createMemo(
      () => preferences().label ?? tunnel?.()?.name ?? preferences().ownName ?? new URL(url).host,
    ),
    loadsPluginUi: createMemo(() => preferences().pluginUi ?? (isMain || tunnel !== undefined)),
    isAway: createMemo(() => state() === "offline" || state() === "signed-out"),
    isConfined: Boolean(credential.threadId),
    isOwner,
    tunnel,
    providers,
    projects: createLiveList(
      (onData) => api.projects.watch.subscribe(undefined, { onData }),
      [id, "projects", role],
    ),
    threads: createLiveList(
      (onData) => api.threads.watch.subscribe(undefined, { onData }),
      [id, "threads", role],
    ),
    plugins: createLiveList(
      (onData) => api.plugins.watch.subscribe(undefined, { onData }),
      [id, "plugins", role],
    ),
    drafts: createDrafts(id),
    outbox: createOutbox(id, connection),
    recentPages: isOwner ? createRecentPages(id, () => state() === "signed-out") : undefined,
  };
  // A guest's lists leave out what the owner, in the same browser, may have written about.
  if (isOwner) {
    environment.recentPages?.follow(environment.threads);
    environment.drafts.forgetOrphans("thread", environment.threads);
    environment.drafts.forgetOrphans("project", environment.projects);
    environment.drafts.forgetOrphans("plugin", environment.plugins);
    environment.outbox.forgetOrphans(environment.threads);
  }
  return environment;
}

export function providerLabel(environment: Environment, key: string): string {
  return environment.providers()?.find((provider) => provider.key === key)?.label ?? key;
}
