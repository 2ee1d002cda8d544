import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expectAccessible } from "../support/axe.ts";
import { startGitHub } from "../support/github.ts";
import { button, chooseFromMenu, items } from "../support/page.ts";
import { expect, pair, pick, region, send, test } from "../support/playwright.ts";
import { addColleague, commit, history, useGitPrograms } from "../support/repositories.ts";
import { configureGit, numbered, read, startReview, write } from "../support/review.ts";

const panel = (page) => region(page, "right-panel");
const dialog = (page) => page.getByRole("dialog");
const edited = (word, ...lines) =>
  lines.reduce((text, line) => text.replace(`line ${line}\n`, `${word} ${line}\n`), numbered(40));

async function openChanges(page, bridge, thread) {
  await pair(page, bridge, `/threads/${thread.id}`);
  await page.getByRole("tab", { name: "Changes" }).click();
}

test("work is discarded and committed by hunk, amended, squashed, and its worktree freed", async ({
  page,
  bridge,
}) => {
  configureGit(bridge);
  const { project, thread } = await startReview(
    bridge,
    { list: numbered(40), bulk: "x".repeat(500_000) },
    { title: "Tidy the list" },
  );
  write(thread.cwd, { list: edited("edit", 2, 20, 39), notes: "n\n" });
  await openChanges(page, bridge, thread);
  await button(page, "Discard hunk 2").click();
  await expect(panel(page).getByText("edit 20")).toBeHidden();
  await expectAccessible(page, "Hunks");

  await button(panel(page), "Commit…").click();
  await page.getByLabel("Commit message").fill("Top");
  await dialog(page).getByRole("checkbox", { name: "notes" }).uncheck();
  await button(page, "Hunks of list").click();
  await page.getByLabel("Hunk at line 39").uncheck();
  await expectAccessible(page, "Commit");
  await button(page, "Commit").click();
  await expect(panel(page)).toContainText("2 uncommitted · 1 ahead");
  await pick(page, "Show", "Commit: Top");
  await expect(panel(page).getByText("edit 39")).toBeHidden();
  await expect(panel(page).getByText("edit 2")).toBeVisible();

  await button(panel(page), "Commit…").click();
  await page.getByLabel("Amend the last commit").check();
  await dialog(page).getByRole("checkbox", { name: "notes" }).uncheck();
  await button(page, "Amend").click();
  await expect(button(page, "Show: All changes")).toBeVisible();
  await button(panel(page), "Commit…").click();
  await button(page, "Commit").click();
  await button(panel(page), "Merge into main…").click();
  await page.getByRole("radio", { name: "Squash" }).check();
  await page.getByLabel("Commit message").fill("All of it");
  await expectAccessible(page, "Merge");
  await button(page, "Squash").click();
  await expect(page.getByRole("region", { name: "Landed" })).toContainText("landed in main");
  expect([history(bridge, project.path), read(project.path, "list")]).toEqual([
    ["All of it", "First"],
    edited("edit", 2, 39),
  ]);
  await expectAccessible(page, "Landed");

  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByRole("link", { name: "Disk" }).click();
  await page.getByRole("button", { name: /Free 1 spare worktree/ }).click();
  await expectAccessible(page, "Free");
  await button(page, "Free").click();
  await expect(page.getByRole("list", { name: "Worktrees" })).toContainText("Freed");
  await expect(page.getByText(/^That gave back 4\d\d KB/)).toBeVisible();
  expect(existsSync(thread.cwd)).toBe(false);
  await expectAccessible(page, "Disk");
  await button(page, "Restore").click();
  await expect(button(page, "Free…")).toBeVisible();
  expect(read(thread.cwd, "notes")).toBe("n\n");
});

test("a rebase's conflicts are resolved by hunk and file, and its push asks first", async ({
  page,
  bridge,
}) => {
  configureGit(bridge);
  const { project, thread, landing } = await startReview(bridge, { list: numbered(40), logo: "\0old" });
  const { remote, push } = addColleague(bridge, project);
  commit(bridge, thread.cwd, { list: edited("ours", 2, 39), logo: "\0ours" }, "Ours");
  await landing.push();
  push({ list: edited("theirs", 2, 39), logo: "\0theirs" }, "Theirs");
  await openChanges(page, bridge, thread);
  await chooseFromMenu(page, "More git actions", "Rebase onto main");
  await button(page, "Resolve conflicts…").click();
  await expect(button(page, "Continue the rebase").last()).toBeDisabled();
  await expectAccessible(page, "Conflicts");
  await button(page.getByRole("group", { name: "Line 2", exact: true }), "Take ours").click();
  await expect(button(page, "Take theirs")).toHaveCount(1);
  // The second choice is made before the first has been answered.
  await button(page, "Take theirs")
    .or(button(dialog(page).getByRole("region", { name: "logo" }), "Use their file"))
    .evaluateAll((buttons) => buttons.map((each) => each.click()));
  await button(dialog(page), "Continue the rebase").click();
  await expect(page.getByText("Finished the rebase")).toBeVisible();

  await expect(panel(page)).toContainText("1 ahead");
  await chooseFromMenu(page, "More git actions", "Push");
  await expect(panel(page).getByRole("alert")).toContainText("replaces 1 commit on origin");
  await expectAccessible(page, "Lease");
  await button(page, "Replace and push").click();
  await expect.poll(() => history(bridge, remote, thread.branch)).toEqual(["Ours", "Theirs", "First"]);
  expect(bridge.git(remote, "show", `${thread.branch}:list`)).toMatch(/ours 2.*theirs 39/s);

  bridge.git(project.path, "branch", "release");
  await chooseFromMenu(page, "More git actions", "Change the base…");
  await pick(page, "Base branch", "release");
  await button(page, "Change").click();
  await expect(button(panel(page), "Merge into release…")).toBeVisible();
});

test("a thread starts from what the home page shows, and a moved project is asked after", async ({
  page,
  bridge,
}) => {
  const project = await bridge.addProject();
  await pair(page, bridge);
  await expect(button(page, "Base branch: main")).toBeVisible();
  bridge.git(project.path, "switch", "--create", "other");
  commit(bridge, project.path, { other: "o\n" }, "Other");
  await send(page, "say one");
  await expect(items(page, "agent")).toHaveText("one");
  await chooseFromMenu(page, "Thread actions", "New thread from this one");
  await expect(button(page, "Base branch: trestle/say-one")).toBeVisible();
  await pick(page, "Runs in", "An existing branch");
  await page.getByRole("button", { name: /^Branch:/ }).click();
  await page.getByRole("option", { name: "other" }).click();
  await expectAccessible(page, "From a branch");
  await send(page, "say two");
  await expect(items(page, "agent")).toHaveText("two");
  const threads = await bridge.api.threads.list.query();
  expect(threads.map(({ baseBranch, cwd }) => [baseBranch, existsSync(join(cwd, "other"))])).toEqual([
    ["main", false],
    ["trestle/say-one", true],
  ]);

  const moved = join(bridge.userHome, "moved");
  renameSync(project.path, moved);
  await page.getByRole("tab", { name: "Changes" }).click();
  await expectAccessible(page, "Moved");
  await button(page, "Choose its new folder…").click();
  await page.getByRole("combobox", { name: "Folder" }).fill(moved);
  await button(page, "Use this folder").click();
  await expect(panel(page).getByRole("region", { name: "other", exact: true })).toBeVisible();
});

test("a draft is opened from the template, its comments are sent, and it merges once checks pass", async ({
  page,
  scratch,
}) => {
  scratch.writeConfig({ deadlines: { git_watch: 200 } });
  const { github, publish } = await startGitHub(useGitPrograms(scratch));
  const bridge = await scratch.start();
  const { project, thread } = await startReview(
    bridge,
    { "pull_request_template.md": "## Why\n" },
    { title: "Add a greeting" },
  );
  const hosted = publish(project.path);
  bridge.git(project.path, "remote", "add", "origin", hosted.url);
  bridge.git(project.path, "fetch");
  commit(bridge, thread.cwd, { "hello.js": "const a = 1;\nconst b = 2;\n" }, "Hello");
  await openChanges(page, bridge, thread);
  const login = join(bridge.userHome, ".config/gh/hosts.yml");
  renameSync(login, `${login}.away`);
  await chooseFromMenu(page, "More git actions", "Open a pull request…");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("not signed in");
  renameSync(`${login}.away`, login);
  await expect(page.getByLabel("Description")).toHaveValue("## Why\n");
  await button(page, "Draft with Test agent").click();
  await expect(page.getByLabel("Title")).toHaveValue(/pull request/i);
  await page.getByLabel("Title").fill("Add a greeting");
  await button(page, "Push and open").click();
  const strip = page.getByRole("region", { name: "Pull request" });
  await expect(strip).toContainText("Draft");
  const row = region(page, "sidebar").locator("[data-thread-row]");
  await expect(row).toContainText(/#\d+ draft/);
  await expect(button(panel(page), "Update from main")).toBeHidden();
  github.pulls[0].checks = [{ name: "test", conclusion: "FAILURE" }];
  await expect(strip).toContainText("1 of 1 check");

  const check = { name: "test" };
  Object.assign(github.pulls[0], {
    checks: [check],
    reviews: [["reviewer", "Nearly there"]],
    threads: [
      {
        id: "t",
        path: "hello.js",
        line: 1,
        quote: "const a = 1;",
        remarks: [["reviewer", "<b>Rename</b> this"]],
      },
    ],
  });
  await button(strip, "Ready for review").click();
  await expect(page.getByRole("complementary", { name: "Review comment" })).toContainText(
    "<b>Rename</b> this",
  );
  await expect(row).toContainText(/#\d+ checking/);
  await expectAccessible(page, "Pull request");
  await button(strip, "2 comments…").click();
  await page.getByRole("checkbox", { name: "The whole change" }).uncheck();
  await expectAccessible(page, "Comments");
  await button(dialog(page), "Send to the agent").click();
  await expect(items(page, "user")).toContainText("hello.js:1");
  await expect(items(page, "user")).not.toContainText("Nearly there");

  await button(strip, "Merge once checks pass…").click();
  await button(dialog(page), "Merge once checks pass").click();
  await expect(strip).toContainText("Merges once checks pass");
  github.onMerge = () => bridge.git(hosted.path, "update-ref", "refs/heads/main", thread.branch);
  check.conclusion = "SUCCESS";
  await expect(page.getByRole("region", { name: "Landed" })).toBeVisible();
  await expect(strip).toContainText("Merged");
  github.close();
});
