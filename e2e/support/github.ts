import { join } from "node:path";
import { ROOT } from "./bridge.ts";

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
