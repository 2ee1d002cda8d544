import { basename } from "node:path";
import { button, items } from "../support/page.ts";
import { composer, expect, pair, pick, test } from "../support/playwright.ts";

test("typing a prompt prepares its worktree, which goes again unless the prompt is sent", async ({
  page,
  bridge,
}) => {
  const project = await bridge.addProject();
  const worktrees = () =>
    [...bridge.git(project.path, "worktree", "list", "--porcelain").matchAll(/^worktree (.*)/gm)]
      .slice(1)
      .map(([, path]) => basename(path));
  const type = async () => {
    await composer(page).pressSequentially("say Hello");
    await expect.poll(worktrees).toEqual([expect.stringMatching(/^thread-/)]);
  };
  const ways = [
    () => composer(page).clear(),
    () => pick(page, "Runs in", "In the checkout"),
    () => page.reload(),
  ];
  await pair(page, bridge);
  for (const giveUp of ways) {
    await type();
    await giveUp();
    await expect.poll(worktrees).toEqual([]);
    await composer(page).clear();
    await pick(page, "Runs in", /^New worktree/);
  }

  await type();
  const prepared = worktrees();
  await button(page, "Start thread").click();
  await expect(items(page, "agent")).toHaveText(["Hello"]);
  const [thread] = await bridge.api.threads.list.query();
  expect([worktrees(), [basename(thread.cwd)]]).toEqual([prepared, prepared]);
  expect(thread.branch).toBe("trestle/say-hello");
});
