import { FAILING, GH_FOLDER, pull, signIn } from "../support/github.ts";
import { button, items } from "../support/page.ts";
import { expect, pair, region, test } from "../support/playwright.ts";
import { addBareRemote, configureGit, read, startReview, write } from "../support/review.ts";

test("pull requests are listed, taken up and sent their failed checks", async ({ page, scratch }) => {
  scratch.writeConfig({ extra_path_dirs: [GH_FOLDER] });
  const bridge = await scratch.start();
  configureGit(bridge);
  const { project, thread, landing } = await startReview(bridge, undefined, { title: "Mine" });
  const remote = addBareRemote(bridge, project);
  await pair(page, bridge, "/pull-requests");
  const list = region(page, "pull-requests");
  await expect(list.getByRole("alert")).toContainText("gh auth login");

  signIn(bridge, [FAILING, pull(9, { headRefName: thread.branch, isDraft: true })]);
  await button(page, "Refresh").click();
  const failing = list.getByRole("listitem").filter({ hasText: "<b>Fix</b> the login" });
  await expect(failing).toContainText("Changes requested");
  await failing.getByText("1 of 3 checks failed").click();
  await expect(failing.getByText("deploy")).not.toHaveAttribute("href");

  write(thread.cwd, { "work.txt": "work\n" });
  await landing.commit({ message: "Work" });
  await landing.push();
  await expect(list.getByRole("link", { name: "Thread: Mine" })).toBeVisible();

  for (const ref of ["refs/pull/7/head", "refs/heads/fix"])
    bridge.git(remote, "update-ref", ref, thread.branch);
  bridge.git(project.path, "branch", "fix");
  await button(failing, "Send failed checks").click();
  await button(page, "Start").click();
  await expect(items(page, "user")).toContainText(/CI \/ test.*> expected 1, got 2/s);

  // Its branch had to take another name, and still pushes to the pull request's.
  const started = (await bridge.api.threads.list.query()).at(-1);
  expect([started.branch, read(started.cwd, "work.txt")]).toEqual(["fix-2", "work\n"]);
  write(started.cwd, { "work.txt": "fixed\n" });
  await bridge.api.landing.commit.mutate({ threadId: started.id, message: "Fixed" });
  await bridge.api.landing.push.mutate({ threadId: started.id });
  expect(bridge.git(remote, "show", "fix:work.txt")).toBe("fixed");
  await page.getByRole("link", { name: "Pull requests" }).click();
  await expect(failing.getByRole("link", { name: "Thread: #7" })).toBeVisible();
});
