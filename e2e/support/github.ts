import { join } from "node:path";
import { GitHub } from "../fixtures/github/server.ts";
import { ROOT } from "./bridge.ts";
import { useGitPrograms } from "./repositories.ts";
import { configureGit, write } from "./review.ts";

export const GH_FOLDER = join(ROOT, "e2e/fixtures/gh");

export const pull = (number, more) => ({
  number,
  title: `Change ${number}`,
  url: `https://github.test/acme/app/pull/${number}`,
  author: { is_bot: false, login: "app/updater" },
  isDraft: false,
  headRefName: "fix",
  baseRefName: "main",
  isCrossRepository: false,
  headRepository: { name: "app" },
  headRepositoryOwner: { login: "acme" },
  reviewDecision: "",
  mergeable: "MERGEABLE",
  state: "OPEN",
  headRefOid: "a".repeat(40),
  statusCheckRollup: [],
  updatedAt: "2026-01-01T00:00:00Z",
  ...more,
});

export const FAILING = pull(7, {
  title: "<b>Fix</b> the login",
  reviewDecision: "CHANGES_REQUESTED",
  statusCheckRollup: [
    {
      name: "test",
      workflowName: "CI",
      status: "COMPLETED",
      conclusion: "FAILURE",
      detailsUrl: "https://github.test/acme/app/actions/runs/1/job/2",
    },
    { name: "slow", workflowName: "", status: "QUEUED", conclusion: "", detailsUrl: "" },
    { context: "deploy", state: "SUCCESS", targetUrl: "javascript:alert(1)" },
  ],
});

/** Signs the stand-in for `gh` in, with these pull requests to list. */
export function signIn(bridge, pulls) {
  const views = pulls.map((each) => [`${each.number}.json`, JSON.stringify(each)]);
  bridge.writeFolder("github", { "list.json": JSON.stringify(pulls), ...Object.fromEntries(views) });
}

/** Signs the real `gh` in to a GitHub on a socket. Its repositories are bare ones that an SSH command of our own reaches. */
export async function startGitHub(bridge, host = "github.test") {
  const socket = join(bridge.folder, "github.sock");
  const github = await new GitHub(host).listen(socket);
  bridge.env.GH_TELEMETRY = "0";
  const repositories = bridge.writeFolder("hosted");
  write(bridge.userHome, {
    ".config/gh/config.yml": `version: "1"\ntelemetry: disabled\nhttp_unix_socket: ${socket}\n`,
    ".config/gh/hosts.yml": `${host}:\n  user: me\n  oauth_token: made-up\n  users:\n    me:\n      oauth_token: made-up\n`,
  });
  write(bridge.userHome, { "local-ssh": `#!/bin/sh\ncd ${repositories} && eval "$2"\n` }, { mode: 0o755 });
  configureGit(bridge, `[core]\nsshCommand = ${bridge.userHome}/local-ssh\n[ssh]\nvariant = simple\n`);
  /** Makes `owner`/app from a folder's repository. */
  const publish = (folder, owner = "acme") => {
    const path = join(repositories, owner, "app.git");
    bridge.git(folder, "clone", "--quiet", "--bare", ".", path);
    return { path, url: `git@${host}:${owner}/app.git` };
  };
  return { github, publish };
}

/** For a bridge that has not started: a project on that GitHub, with the plugin for its issues turned on. */
export async function startIssues(bridge, issues) {
  const { github, publish } = await startGitHub(useGitPrograms(bridge));
  github.issues = issues;
  await bridge.start();
  const project = await bridge.addProject();
  bridge.git(project.path, "remote", "add", "origin", publish(project.path).url);
  // A confined plugin can use no socket, and this GitHub is on one.
  await bridge.api.plugins.confine.mutate({ id: "github-issues", confinement: { all: true } });
  await bridge.api.plugins.enable.mutate({ id: "github-issues" });
  return { github, project };
}
