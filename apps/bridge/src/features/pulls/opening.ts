import { messageOf, Refusal } from "@trestle/protocol/refusal";
import type { LandOutcome } from "@trestle/protocol/review";
import { z } from "zod";
import type { PullLinks } from "../../records/pull-links.ts";
import type { UserPrograms } from "../../runtime/user-programs.ts";
import { findBase } from "../../workspace/git/base.ts";
import { gitBytes, gitList } from "../../workspace/git/git.ts";
import type { Checkout } from "../../workspace/git/trees.ts";
import { destinationOf, push } from "../landing/push.ts";
import type { Step } from "../landing/step.ts";
import { gh, ghRow } from "./gh.ts";
import { listRemotes, placeOf } from "./remotes.ts";

export interface NewPullRequest {
  title: string;
  body: string;
  draft: boolean;
}

const GhRepository = z.object({
  url: z.string(),
  defaultBranchRef: z.object({ name: z.string() }).nullable(),
});

// In the order in which GitHub looks for one.
const TEMPLATES = [
  /^\.github\/pull_request_template(\.\w+)?$/i,
  /^pull_request_template(\.\w+)?$/i,
  /^docs\/pull_request_template(\.\w+)?$/i,
  /^\.github\/pull_request_template\/[^/]+$/i,
];

/** Empty if the repository has none. It is read from the last commit, since a sparse checkout may lack the file. */
export async function readTemplate({ root }: Checkout): Promise<string> {
  const list = ["ls-tree", "-z", "--name-only", "HEAD"];
  const paths = [
    ...(await gitList(root, [...list, ".", "docs/"])),
    ...(await gitList(root, [...list, "-r", ".github/"])),
  ];
  const [path] = TEMPLATES.flatMap((pattern) => paths.filter((each) => pattern.test(each)));
  const bytes = path && (await gitBytes(root, ["cat-file", "blob", `HEAD:${path}`]).catch(() => null));
  return bytes ? new TextDecoder().decode(bytes).replaceAll("\r\n", "\n") : "";
}

const findOnGitHub = (programs: UserPrograms, cwd: string): Promise<z.infer<typeof GhRepository>> =>
  ghRow(programs, ["repo", "view"], GhRepository, { cwd });

/** Why gh could open a pull request from none of these folders. */
export function findObstacle(programs: UserPrograms, folders: string[]): Promise<string | null> {
  return Promise.any(folders.map((folder) => findOnGitHub(programs, folder))).then(
    () => null,
    ({ errors }: AggregateError) => messageOf(errors[0]),
  );
}

/** Pushes the branch first, and names it to gh, which cannot find it in a shallow clone. */
export async function openPullRequest(
  step: Step,
  programs: UserPrograms,
  pullLinks: PullLinks,
  { title, body, draft }: NewPullRequest,
): Promise<LandOutcome> {
  // gh runs "git status", which would enter the repositories that an agent has made in its worktree.
  const cwd = step.source ?? step.checkout.root;
  const base = await findBase(cwd, step.thread.baseBranch);
  const to = await destinationOf(step, pullLinks);
  // A missing or signed-out gh is found out before anything is published.
  const home = await findOnGitHub(programs, cwd);
  const remotes = await listRemotes(cwd);
  const { owner } = remotes.find(({ name }) => name === to.remote) ?? placeOf(to.remote);
  const remote = base && !base.local && remotes.find(({ name }) => base.name.startsWith(`${name}/`));
  const target = base?.name.slice(remote ? remote.name.length + 1 : 0);
  const isFork = Boolean(owner) && owner !== placeOf(home.url).owner;
  if (!isFork && [target, home.defaultBranchRef?.name].includes(to.branch))
    throw new Refusal(
      "CONFLICT",
      `This thread is on ${to.branch}, where a push would land its work with no review. Nothing was pushed. Give it a branch of its own first, with "git switch --create NAME".`,
    );
  const pushed = await push(step, pullLinks);
  if (!pushed.ok) return pushed;
  const flags = [
    `--title=${title}`,
    "--body-file=-",
    `--head=${isFork ? `${owner}:` : ""}${to.branch}`,
    ...(target ? [`--base=${target}`] : []),
    ...(draft ? ["--draft"] : []),
  ];
  const printed = await gh(programs, ["pr", "create", ...flags], { cwd, input: body });
  const url = /^https?:\/\/\S+$/m.exec(printed)?.[0];
  if (url) {
    pullLinks.link(step.checkout, url);
    step.store({ pull: { number: Number(/\d+$/.exec(url)), state: draft ? "draft" : "open", checks: null } });
  }
  return { ok: true, summary: draft ? "Opened a draft pull request" : "Opened a pull request", url };
}
