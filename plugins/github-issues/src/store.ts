import type { WebPluginApi } from "@trestle/plugin-sdk/web";
import type { IssuesRpc, ProjectIssues } from "./rpc.ts";

const MOST_MENTIONS = 2000;

export interface Listing {
  projects: { id: string; name: string; found: ProjectIssues | null }[] | null;
  problem: string | null;
}

export interface Store {
  read(): Listing;
  subscribe(listener: () => void): () => void;
  load(): Promise<void>;
}

export const reasonOf = (error: unknown): string =>
  error instanceof Error ? error.message.replace(/^github-issues \w+: /, "") : String(error);

/** Follows the server half, and keeps the composer's mentions up to date. */
export function createStore({ rpc, composer }: WebPluginApi<IssuesRpc>): Store {
  const listeners = new Set<() => void>();
  let listing: Listing = { projects: null, problem: null };
  let loads = 0;
  const fetchAll = async (): Promise<Listing["projects"]> =>
    Promise.all(
      (await rpc.invoke("projects")).map(async ({ id, name }) => ({
        id,
        name,
        found: await rpc.invoke("list", { projectId: id }),
      })),
    );
  const load = async (): Promise<void> => {
    const mine = ++loads;
    const latest = await fetchAll().then(
      (projects) => ({ projects, problem: null }),
      (error) => ({ ...listing, problem: reasonOf(error) }),
    );
    if (mine !== loads) return;
    listing = latest;
    const mentions = (listing.projects ?? []).flatMap(({ id: projectId, found }) =>
      (found?.issues ?? []).map(({ number, title, url }) => ({
        projectId,
        label: `#${number}`,
        description: title,
        insert: `#${number} (${url})`,
      })),
    );
    composer.setMentionItems(mentions.slice(0, MOST_MENTIONS));
    for (const listener of listeners) listener();
  };
  rpc.subscribe("changed", load);
  void load();
  return {
    load,
    read: () => listing,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
