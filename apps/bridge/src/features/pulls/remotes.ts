import { Refusal } from "@trestle/protocol/refusal";
import { remoteFor } from "../../workspace/git/branch-state.ts";
import { git, gitLines } from "../../workspace/git/git.ts";

interface Place {
  /** All three are in lower case, and missing for a folder on this machine. */
  host?: string;
  owner?: string;
  name?: string;
}

export interface Remote extends Omit<Place, "name"> {
  name: string;
  url: string;
  repository?: string;
}

/** Takes a remote's URL, in any of git's forms, or a pull request's. */
export function placeOf(url: string): Place {
  const parts =
    /^(?:\w+:\/\/)?(?:[^@/]+@)?([\w.-]+)(?::\d+\/|[:/])\/?([^/]+)\/([^/]+?)(?:\.git)?(?:\/|\/pull\/\d+)?$/.exec(
      url.toLowerCase(),
    );
  return { host: parts?.[1], owner: parts?.[2], name: parts?.[3] };
}

/** With origin first. */
export async function listRemotes(cwd: string): Promise<Remote[]> {
  const names = (await gitLines(cwd, ["remote"])).toSorted(
    (a, b) => Number(b === "origin") - Number(a === "origin"),
  );
  return Promise.all(
    names.map(async (name) => {
      const url = await git(cwd, ["config", "--default=", "--get", `remote.${name}.url`]);
      const { host, owner, name: repository } = placeOf(url);
      return { name, url, host, owner, repository };
    }),
  );
}

/** The remote for the repository that a pull request is in, which in a fork's clone is not origin. */
export async function remoteOf(cwd: string, pullUrl: string): Promise<Remote> {
  const { host, owner, name } = placeOf(pullUrl);
  const remotes = await listRemotes(cwd);
  const usual = await remoteFor(cwd, null);
  const namesakes = remotes.filter((remote) => remote.owner === owner && remote.repository === name);
  // The host in a remote's URL may be an alias from the user's SSH config.
  const remote =
    namesakes.find((each) => each.host === host) ??
    namesakes[0] ??
    remotes.find((each) => each.name === usual);
  if (remote) return remote;
  throw new Refusal("NOT_FOUND", `No remote points at ${owner}/${name}. Add one with "git remote add".`);
}
