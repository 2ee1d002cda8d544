import { button, chooseFromMenu, confirm, items } from "../support/page.ts";
import { composer, expect, openThread, pair, pick, region, send, test } from "../support/playwright.ts";
import {
  addBareRemote,
  addHook,
  configureGit,
  numbered,
  read,
  startReview,
  write,
} from "../support/review.ts";

const panel = (page) => region(page, "right-panel");
const file = (page, path) => panel(page).getByRole("region", { name: path, exact: true });
const showChanges = (page) => page.getByRole("tab", { name: "Changes" }).click();

async function commit(page, message) {
  await button(panel(page), "Commit…").click();
  if (message) await page.getByLabel("Commit message").fill(message);
  await confirm(page, "Commit");
}

async function merge(page) {
  await button(panel(page), "Merge into main…").click();
  await button(page, "Merge").click();
}

test("two threads go through comment, revision, undo, commit, merge, a conflict and a push", async ({
  page,
  bridge,
}) => {
  test.slow();
  configureGit(bridge);
  const project = await bridge.addProject("app", { "limit.js": "const limit = 1;\n" });
  const remote = addBareRemote(bridge, project);
  const setLimit = (value) => `shell echo 'const limit = ${value};' > limit.js`;
  const first = await bridge.newThread(project, setLimit(2), { title: "First" });
  const second = await bridge.newThread(project, setLimit(9), { title: "Second" });
  await pair(page, bridge, `/threads/${first.id}`);
  await showChanges(page);
  const diff = file(page, "limit.js");
  await expect(diff.locator("mark")).toHaveText(["1", "2"]);
  await expect(diff.locator(".hljs-keyword")).toHaveText(["const", "const"]);

  await test.step("comment", async () => {
    await button(diff, "Comment on line 1").click();
    await page.keyboard.type("Make it 3");
    await button(diff, "Save comment").click();
    await diff.getByLabel("Viewed").check();
    await page.reload();
    await expect(diff.getByLabel("Viewed")).toBeChecked();
    await button(page, "Send 1 comment…").click();
    await button(page.getByRole("dialog"), "Send").click();
    await expect(items(page, "user").last()).toContainText("limit.js:1\n> const limit = 2;\nMake it 3");
  });

  await test.step("revision and undo", async () => {
    await send(page, setLimit(30));
    await expect(diff).toContainText("limit = 30");
    await expect(diff.getByLabel("Viewed")).not.toBeChecked();
    await bridge.settled(first);
    await pick(page, "Show", "Turn 3");
    await expect(diff.locator("mark")).toHaveText(["2", "30"]);
    await button(page, "Undo turn").click();
    await button(page.getByRole("dialog"), "Undo").click();
    await expect(button(page, "Redo turn")).toBeVisible();
    await pick(page, "Show", "All changes");
    // The file is again as it was when it was viewed.
    await expect(diff.getByLabel("Viewed")).toBeChecked();
    await diff.getByLabel("Viewed").click();
    await expect(diff.locator("mark")).toHaveText(["1", "2"]);
  });

  await test.step("commit, past a hook, and merge", async () => {
    addHook(project, "pre-commit", "echo 'lint says no'; exit 1");
    await commit(page, "Raise the limit");
    await expect(panel(page).getByRole("alert")).toContainText("lint says no");
    await button(page, "Hand to the agent").click();
    await expect(items(page, "user").last()).toContainText("lint says no");
    await bridge.settled(first);
    addHook(project, "pre-commit", "exit 0");
    await commit(page);
    await merge(page);
    await expect(panel(page)).toContainText("No changes");
    expect(bridge.git(project.path, "log", "-1", "--format=%s")).toBe("Raise the limit");
  });

  await test.step("a conflict", async () => {
    await page.getByRole("link", { name: "Second" }).click();
    await commit(page);
    await merge(page);
    await expect(panel(page).getByRole("alert")).toContainText("Conflicts in 1 file");
    expect(read(project.path, "limit.js")).toBe("const limit = 2;\n");
    await button(page, "Hand to the agent").click();
    await expect(items(page, "user").last()).toContainText("- limit.js");
    await bridge.turn(second, setLimit(11));
    await chooseFromMenu(page, "More git actions", "Continue the merge");
    await merge(page);
  });

  await button(page, "Push main").click();
  await expect(page.getByText("Pushed main to origin")).toBeVisible();
  expect(bridge.git(remote, "show", "main:limit.js")).toBe("const limit = 11;");
});

test("changes show live, split and by tree, and a discard can be undone", async ({ page, bridge }) => {
  const { thread } = await startReview(bridge, { "src/a.txt": numbered(40) });
  await pair(page, bridge, `/threads/${thread.id}`);
  await showChanges(page);
  await expect(panel(page)).toContainText("No changes");
  write(thread.cwd, {
    "big.lock": numbered(200_000),
    "dot.png": await page.screenshot({ clip: { x: 0, y: 0, width: 8, height: 6 } }),
    "src/a.txt": numbered(40).replace("line 20", "<img src=x>"),
  });
  await expect(file(page, "dot.png")).toContainText("After · 8 × 6");
  await button(page, "Split view").click();
  const [removed, added] = ["Comment on removed line 20", "Comment on line 20"].map((name) =>
    button(file(page, "src/a.txt"), name),
  );
  await expect(added.locator("..")).toContainText("<img src=x>");
  expect((await removed.boundingBox()).y).toBe((await added.boundingBox()).y);

  await button(page, "Load the diff").click();
  await expect(file(page, "big.lock")).toContainText("The last 180,000 lines");
  await button(page, "File tree").click();
  await page.getByRole("navigation", { name: "Changed files" }).getByText("a.txt").click();
  await chooseFromMenu(page, "Actions for src/a.txt", "Discard changes");
  await expect(panel(page)).toContainText("of 2 files");
  expect(read(thread.cwd, "src/a.txt")).toBe(numbered(40));
  await button(page, "Undo").click();
  await expect(panel(page)).toContainText("of 3 files");
});

test("files open from the tree, quick open and the timeline", async ({ page, bridge }) => {
  const { thread } = await startReview(bridge, {
    "src/long.txt": numbered(900),
    "café.md": "\uFEFF# Menu\r\n",
  });
  await bridge.turn(thread, "say See `src/long.txt:700` and `console.log`.");
  await pair(page, bridge, `/threads/${thread.id}`);
  await expect(items(page, "agent").getByTitle("Open in Files")).toHaveText(["src/long.txt:700"]);
  await items(page, "agent").getByTitle("Open in Files").click();
  await expect(file(page, "src/long.txt").getByText("line 700")).toBeInViewport();

  await page.keyboard.press("ControlOrMeta+p");
  await page.getByRole("combobox", { name: "File name" }).fill("caf");
  await page.keyboard.press("Enter");
  await expect(file(page, "café.md").getByRole("textbox")).toHaveText("# Menu");

  await button(page, "Back to the files").click();
  await button(panel(page), "long.txt").click();
  await expect(file(page, "src/long.txt").getByText("line 700")).toBeInViewport();
});

test("a guest sees the changes, and no control that acts on them", async ({ page, bridge }) => {
  const { thread } = await startReview(bridge);
  write(thread.cwd, { "new.txt": "new\n" });
  await pair(page, bridge, `/threads/${thread.id}`, { role: "guest", threadId: thread.id });
  await showChanges(page);
  await expect(button(file(page, "new.txt"), "Comment on line 1")).toBeDisabled();
  await expect(button(page, "Commit…")).toBeHidden();
  await button(page, "Actions for new.txt").click();
  await expect(page.getByRole("menuitem")).toHaveText(["Open in Files", "Show the whole file"]);
});

test("search jumps to an old message, and the conversation goes on from there", async ({ page, bridge }) => {
  const thread = await openThread(page, bridge, "many 400");
  await bridge.settled(thread);
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("dialog").getByRole("combobox").fill('"message 123"');
  await page.getByRole("option", { name: "Message 123" }).click();
  const found = region(page, "timeline").locator("[aria-current]");
  await expect(found).toHaveText("Message 123");
  await expect(found).toBeInViewport();
  await button(page, "Show later messages").click();
  await expect(items(page, "agent").last()).toHaveText("Message 242");
  await send(page, "say done");
  await expect(items(page, "agent").last()).toHaveText("done");
  await expect(items(page, "agent").nth(-2)).toHaveText("Message 400");
});

test("threads that need the user are counted, notified and reached by a key", async ({ page, bridge }) => {
  await page.addInitScript(() => {
    window.notified = [];
    window.Notification = class {
      static permission = "granted";
      static requestPermission = async () => "granted";
      constructor(title, { body }) {
        window.notified.push(`${title}: ${body}`);
      }
    };
  });
  const project = await bridge.addProject();
  await pair(page, bridge, "/settings/notifications");
  await bridge.newThread(project, "edit a.txt", { title: "Before" });
  await expect(page).toHaveTitle(/^\(1\) /);
  await page.getByRole("switch", { name: "Notify me" }).click();
  await bridge.newThread(project, "edit b.txt", { title: "Asks" });
  await expect(page).toHaveTitle(/^\(2\) /);
  await bridge.newThread(project, "say hi", { title: "Ends" });
  const notified = () => page.evaluate(() => window.notified);
  await expect.poll(notified).toEqual(["Asks: Needs approval", "Ends: Finished"]);

  for (const title of ["Before", "Asks", "Ends"]) {
    await page.keyboard.press("ControlOrMeta+Shift+x");
    await expect(page).toHaveTitle(`(2) ${title} · Trestle`);
  }
  await composer(page).click();
  await send(page, "run ls");
  await expect(page).toHaveTitle(/^\(3\) /);
  expect(await notified()).toHaveLength(2);
});

test("usage shows what was reported, and unknown for the rest", async ({ page, bridge }) => {
  await bridge.settled(await bridge.newThread(await bridge.addProject("paid"), "spend 12000 500 0.42"));
  await bridge.settled(await bridge.newThread(await bridge.addProject("silent"), "say hi"));
  await pair(page, bridge, "/usage");
  const projects = page.getByRole("region", { name: "By project" }).getByRole("listitem");
  await expect(projects).toHaveText(["paid1 turn12.5K", "silent1 turnUnknown"]);
  await page.getByRole("button", { name: /^Cost/ }).click();
  await expect(projects).toHaveText(["paid1 turn$0.42", "silent1 turnUnknown"]);
  await expect(page.getByRole("region", { name: "By provider" })).toContainText("≥ $0.42");
  await expect(
    page.getByRole("region", { name: "By day" }).getByRole("img", { name: /\$0\.42/ }),
  ).toBeVisible();
  await button(page, "Close Usage").click();
  await expect(region(page, "home")).toBeVisible();
});
