import type { Api } from "./connection.ts";
import type { GlobalOptions, Target } from "./target.ts";

/** One of several environments that a command works on at once. */
export interface Site {
  name: string;
  api: Api;
  target: Target;
}

export async function withSite<Result>(
  options: GlobalOptions,
  work: (site: Site) => Promise<Result>,
): Promise<Result> {
  const { withBridge } = await import("./connection.ts");
  return withBridge(options, async (api, target) =>
    work({ api, target, name: options.on ?? (await api.environment.status.query()).name }),
  );
}

/** The main environment, and then each of its SSH environments that is connected. `away` names the others. */
export function withSites<Result>(
  options: GlobalOptions,
  work: (sites: [Site, ...Site[]], away: string[]) => Promise<Result>,
): Promise<Result> {
  return withSite({ ...options, on: undefined }, async (main) => {
    const all = await main.api.ssh.list.query();
    const namesOf = (isUp: boolean): string[] =>
      all.flatMap(({ name, state }) => ((state === "connected") === isUp ? name : []));
    const open = ([on, ...rest]: string[], opened: Site[]): Promise<Result> =>
      on === undefined
        ? work([main, ...opened], namesOf(false))
        : withSite({ ...options, on }, (site) => open(rest, [...opened, site]));
    return open(namesOf(true), []);
  });
}

/** The main environment also answers to "main". */
export function siteNamed([main, ...others]: [Site, ...Site[]], name: string): Site {
  const site = others.find((each) => each.name === name) ?? ([main.name, "main"].includes(name) && main);
  if (site) return site;
  throw new Error(
    `No connected environment is called "${name}". "trestle env list" shows them, and "main" is this one.`,
  );
}

/** The first that has something. If none has, it fails as the main one did. */
export async function siteWith<Found>(
  sites: Site[],
  find: (site: Site) => Promise<Found>,
): Promise<[Site, Found]> {
  const results = await Promise.allSettled(
    sites.map(async (site): Promise<[Site, Found]> => [site, await find(site)]),
  );
  const result = results.find(({ status }) => status === "fulfilled") ?? results[0];
  if (result?.status === "fulfilled") return result.value;
  throw result?.reason;
}

/** The project on `to` that is the same repository as one on `from`. */
export async function twinOf(from: Site, projectId: string, to: Site): Promise<string> {
  if (from === to) return projectId;
  const [ours, theirs] = await Promise.all([from, to].map(({ api }) => api.projects.marks.query()));
  const marks = ours?.find((project) => project.projectId === projectId)?.marks ?? [];
  const twin = theirs?.find((project) => project.marks.some((mark) => marks.includes(mark)));
  if (twin) return twin.projectId;
  throw new Error(`${to.name} has no project of that repository. "trestle project clone" makes one.`);
}
