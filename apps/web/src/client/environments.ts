import { tunnelUrl } from "@trestle/protocol/socket";
import type { SshEnvironment } from "@trestle/protocol/ssh";
import type { Thread } from "@trestle/protocol/thread";
import { type Accessor, createComputed, createMemo, createSignal, mapArray } from "solid-js";
import { createEnvironment, type Environment } from "./environment.ts";
import { createLiveList, type LiveList } from "./live-list.ts";
import type { Credential } from "./pairing.ts";
import { roster } from "./roster.ts";

const [environments, setEnvironments] = createSignal<Environment[]>([]);

/** Every environment in this window, the main one first. */
export { environments };

export const ownedEnvironments = (): Environment[] => environments().filter(({ isOwner }) => isOwner);

/** With only one, nothing is marked with its name. */
export const hasSeveral = (): boolean => environments().length > 1;

export const environmentOfThread = (id: Thread["id"]): Environment | undefined =>
  environments().find(({ threads }) => threads.find(id));

/** For a row of a snapshot, the one that tells its readers when it changes. */
export const liveThread = ({ id }: Thread): Thread | undefined => environmentOfThread(id)?.threads.find(id);

export const environmentOfProject = (id: string): Environment | undefined =>
  environments().find(({ projects }) => projects.find(id));

/** Adds the environment's name to a hint, where that tells something. */
export function marked(text: string | undefined, environment: Environment | undefined): string {
  return [text, hasSeveral() && environment?.name()].filter(Boolean).join(" · ");
}

const [tunnels, setTunnels] = createSignal<LiveList<SshEnvironment>>();

/** The main bridge's SSH environments, with those that are still being added. Undefined for a guest. */
export { tunnels };

const HEAD_START_MS = 1000;

/** A page that opens on one of the main environment's threads shows that before it turns to the others. */
function headStart({ threads }: Environment, threadId: string | undefined): Accessor<boolean> {
  if (!threadId) return () => true;
  const [hasPassed, setPassed] = createSignal(false);
  setTimeout(() => setPassed(true), HEAD_START_MS);
  const isElsewhere = (): boolean =>
    (threads.fresh() || threads.snapshot().length > 0) && !threads.find(threadId);
  return createMemo((was) => was || hasPassed() || isElsewhere(), false);
}

/** Keeps a connection to each added environment while the calling component lives. */
export function connectAll(main: Environment, { token: mainToken }: Credential, openedThread?: string): void {
  const isTimeForOthers = headStart(main, openedThread);
  const list = main.isOwner
    ? createLiveList<SshEnvironment>(
        (onData) => main.api.ssh.watch.subscribe(undefined, { onData }),
        [main.id, "ssh"],
      )
    : undefined;
  setTunnels(list);
  const reached = createMemo(
    () => (isTimeForOthers() && list?.rows().filter(({ environmentId }) => environmentId)) || [],
  );
  const tunnelled = mapArray(
    () => reached().map(({ environmentId, name }) => `${environmentId} ${name}`),
    (key) => {
      const [environmentId = "", name = ""] = key.split(" ");
      const url = tunnelUrl(main.url, name);
      const tunnel = (): SshEnvironment | undefined => list?.find(name);
      return createEnvironment({ environmentId, url, token: mainToken, role: "owner" }, tunnel);
    },
  );
  const isKnown = (id: string): boolean =>
    id === main.id || reached().some(({ environmentId }) => environmentId === id);
  // A page that someone else serves is no place for the tokens of one's own machines.
  const credentials = createMemo(() =>
    main.isOwner && isTimeForOthers()
      ? roster().added.filter(({ environmentId }) => !isKnown(environmentId))
      : [],
  );
  // By token, so that only pairing again makes a new connection.
  const added = mapArray(
    () => credentials().map(({ token }) => token),
    (token) =>
      credentials()
        .filter((credential) => credential.token === token)
        .map((credential) => createEnvironment(credential)),
  );
  const all = createMemo(() => [main, ...tunnelled(), ...added().flat()], [], {
    equals: (before, after) => before.length === after.length && before.every((one, at) => one === after[at]),
  });
  createComputed(() => setEnvironments(all()));
}
