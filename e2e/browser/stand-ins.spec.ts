// Each fixture asks of the host what a published PlaneAI plugin does. None of those plugins' own code runs here.
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { button } from "../support/page.ts";
import { expect, openThread, pair, region, test } from "../support/playwright.ts";
import { runStandIn } from "../support/stand-ins.ts";
import { taskBoard } from "../support/tasks.ts";
import { drawer, screen } from "../support/terminal-page.ts";

const frame = (page, id) => page.locator(`iframe[title="${id}"]`).contentFrame();
const output = (page, id) => frame(page, id).locator("output");
const toasts = (page) => page.getByRole("region", { name: "Notifications" });

async function save(page, id, value) {
  await frame(page, id).getByLabel("Value").fill(value);
  await button(frame(page, id), "Save").click();
}

/** In the scratch user's `~/.local/bin`, which comes before anything on the machine. */
function addProgram(bridge, name, script) {
  chmodSync(join(bridge.writeFolder(".local/bin", { [name]: `#!/bin/sh\n${script}\n` }), name), 0o755);
}

test("routines: a form in a dialog starts a task, and a refusal is final", async ({ page, bridge }) => {
  await runStandIn(bridge, "routines");
  await pair(page, bridge);
  await button(frame(page, "opener"), "Routines").click();
  await save(page, "editor", "Tidy");
  await expect(toasts(page)).toContainText("Routine saved");
  await expect(output(page, "editor")).toHaveText("gave up");
  await bridge.addProject();
  await save(page, "editor", "Tidy");
  await expect(output(page, "editor")).toHaveText("APP-1");
  await expect.poll(() => bridge.api.threads.list.query()).toMatchObject([{ taskKey: "APP-1" }]);
  await frame(page, "editor").getByLabel("Value").press("Escape");
  await expect(frame(page, "editor").getByLabel("Value")).toHaveValue("");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
});

test("claude-chat: a provider runs a CLI, hands off, and keeps its transcript", async ({
  page,
  context,
  bridge,
}) => {
  addProgram(bridge, "claude", `echo "$* in $PLANEAI_SESSION_ID"; [ "$1" != --resume ] || exec cat`);
  const plugin = await runStandIn(bridge, "claude-chat");
  const settings = { provider: "claude-chat:chat", mode: "full-access" };
  const { id } = await bridge.newThread(await bridge.addProject(), undefined, settings);
  await pair(page, bridge, "/settings/plugins?open=claude-chat");
  await save(page, "options", `${bridge.url}/tasks`);
  await expect.poll(() => bridge.json("plugin", "settings", "claude-chat")).toHaveProperty("help");

  await page.goto(`${bridge.url}/threads/${id}`);
  await save(page, "chat", "Hello");
  await expect(output(page, "chat")).toHaveText(`Hello auto=true in ${id}`);
  await button(frame(page, "chat"), "Interrupt").click();
  await expect.poll(() => plugin.received("provider.session.interrupt")).toHaveLength(1);
  await button(frame(page, "chat"), "Hand off").click();
  await expect(screen(drawer(page))).toContainText(`--resume in ${id}`);
  await save(page, "chat", "Hello");
  await expect(toasts(page)).toContainText("handed_off");
  await button(frame(page, "chat"), "Hand back").click();
  await expect(drawer(page)).toBeHidden();
  await Promise.all([context.waitForEvent("page"), button(frame(page, "chat"), "Help").click()]);

  await bridge.json("thread", "archive", id);
  await bridge.json("plugin", "reload", "claude-chat");
  await button(page, "Restore").click();
  await expect(output(page, "chat")).toHaveText(`Hello auto=true in ${id}`);
});

test("github: a tool links a pull request, whose number has a tooltip and opens the panel", async ({
  page,
  bridge,
}) => {
  addProgram(bridge, "gh", "echo failing");
  await runStandIn(bridge, "github");
  const { add, start, status } = await taskBoard(bridge);
  const { key } = await add("Tidy");
  const thread = await start(key, { mode: "full-access" });
  await bridge.settled(thread);
  await pair(page, bridge, "/settings/plugins?open=github");
  await expect(output(page, "options")).toHaveText("Options");
  await page.goto(bridge.url);
  await expect(output(page, "number")).toHaveText("#null");
  expect(await bridge.turn(thread, 'mcp github_link_pull_request {"number":42}')).toContain("Linked #42");
  await expect(output(page, "number")).toHaveText("#42");

  const meta = region(page, "sidebar").locator("span:has(> [inert] iframe)");
  await meta.hover();
  await expect(page.getByRole("tooltip").locator("p")).toHaveText(["#42 <open>", "1 check failed"]);
  await meta.click();
  await expect(output(page, "pull")).toHaveText(`Tidy on ${thread.branch}: failing`);
  await output(page, "pull").evaluate((shown) => shown.append(", in place"));
  await button(frame(page, "pull"), "Send to agent").click();
  await expect(toasts(page)).toContainText("Sent");
  await expect(region(page, "timeline")).toContainText("Fix the checks");
  await expect(output(page, "pull")).toContainText("in place");
  await button(frame(page, "pull"), "Open").click();
  await expect(toasts(page)).toContainText("Only http and https");

  await page.keyboard.press("ControlOrMeta+Shift+P");
  await expect(page.getByRole("dialog")).toBeHidden();
  await button(frame(page, "chip"), "PR").click();
  await button(frame(page, "pull"), "Merge").click();
  await expect.poll(() => status(key)).toBe("done");
});

test("linear: an issue is synced, assigned to a new project, and closed from a toast", async ({
  page,
  bridge,
}) => {
  const requests = [];
  const tracker = createServer(async (request, response) => {
    requests.push(`${request.headers.authorization}: ${await text(request)}`);
    response.end(JSON.stringify([{ key: "ENG-7", title: "Theirs" }]));
  });
  await once(tracker.listen(0, "127.0.0.1").unref(), "listening");
  await runStandIn(bridge, "linear");
  await pair(page, bridge, "/settings/plugins?open=linear");
  await save(page, "options", `http://127.0.0.1:${tracker.address().port}`);
  await expect.poll(() => bridge.json("task", "list")).toMatchObject([{ key: "ENG-7", projectId: null }]);
  await page.goto(bridge.url);
  await expect(output(page, "issues")).toHaveText("ENG-7 todo");
  await output(page, "issues").click();
  await page.keyboard.press("Enter");
  await button(frame(page, "issue"), "Assign").click();

  const projectForm = page.getByRole("dialog", { name: "Add a project" });
  await save(page, "assign", "Our part");
  await projectForm.getByLabel("Folder", { exact: true }).press("Escape");
  await expect(toasts(page)).toContainText("No project");
  await save(page, "assign", "Our part");
  await projectForm.getByLabel("Folder", { exact: true }).fill(bridge.makeRepository());
  await button(projectForm, "Add this folder").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);

  await expect(toasts(page)).toContainText("Close ENG-7?");
  await button(toasts(page).locator("> div", { hasText: "Close ENG-7?" }), "Dismiss").click();
  await expect(toasts(page)).toContainText("Left open");
  for (const _ of [1, 2]) await bridge.api.sidecars.dataChanged.mutate({ id: "linear" });
  await expect(button(toasts(page), "Close it")).toHaveCount(1);
  await expect(async () => {
    await button(toasts(page), "Close it").press("y", { timeout: 1000 });
    await expect(output(page, "issues")).toHaveText("ENG-7 done", { timeout: 2000 });
  }).toPass();
  await expect.poll(() => requests).toEqual(["secret: list", "secret: start ENG-7", "secret: done ENG-7"]);

  await bridge.api.sidecars.dataChanged.mutate({ id: "linear" });
  await expect(button(toasts(page), "Close it")).toBeVisible();
  await bridge.json("plugin", "disable", "linear");
  await expect(button(toasts(page), "Close it")).toBeHidden();
  tracker.close();
});

test("kiro-usage: a v1 plugin with no capabilities shows what its tick found", async ({ page, bridge }) => {
  addProgram(bridge, "kiro-cli", "echo 12 credits");
  await runStandIn(bridge, "kiro-usage");
  await openThread(page, bridge);
  await button(frame(page, "chip"), "Usage").click();
  await expect(output(page, "details")).toHaveText("12 credits");
});
