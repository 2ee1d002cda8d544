import { readdirSync } from "node:fs";
import { join } from "node:path";
import { button } from "../support/page.ts";
import { composer, expect, pair, pick, region, send, test } from "../support/playwright.ts";
import { runSidecar, withProvider } from "../support/sidecars.ts";
import { agentArea, agentNotice, drawer, enter, keyboard, screen } from "../support/terminal-page.ts";
import { terminalConfig } from "../support/terminals.ts";

const chat = (page) => agentArea(page).locator("iframe").contentFrame();
const replies = (page) => chat(page).locator(".reply");
const numbers = (count) => Array.from({ length: count }, (_, index) => index + 1).join(" ");

async function openEcho(page, bridge) {
  await bridge.json("plugin", "enable", "echo");
  const thread = await bridge.newThread(await bridge.addProject(), undefined, { provider: "echo:chat" });
  await pair(page, bridge, `/threads/${thread.id}`);
  await expect(composer(chat(page))).toBeFocused();
  return thread;
}

/** Its sidecar is the only process group in this bridge's ledger. */
function killEcho(bridge) {
  const groups = readdirSync(join(bridge.home, "processes"));
  expect(groups).toHaveLength(1);
  process.kill(Number.parseInt(groups[0], 10), "SIGKILL");
}

test("a chat with Echo survives a reload, a handoff, a killed sidecar and a killed bridge", async ({
  page,
  bridge,
}) => {
  await bridge.json("plugin", "enable", "echo");
  await bridge.addProject();
  await pair(page, bridge);
  await pick(page, "Agent", "Echo");
  await send(page, "Hello <b>there</b>");
  await expect(replies(page)).toHaveText(["Hello <b>there</b>"]);
  await expect(composer(chat(page))).toBeFocused();

  await send(chat(page), numbers(200));
  await expect(replies(page).last()).toContainText("1 2 3");
  await expect(agentArea(page)).toContainText("Echo · Working");
  await page.reload();
  await expect(button(chat(page), "Stop")).toBeVisible();
  await expect(replies(page)).toHaveText(["Hello <b>there</b>", numbers(200)]);

  await button(chat(page), "Continue in terminal").click();
  await expect(keyboard(drawer(page))).toBeFocused();
  await expect(screen(drawer(page))).toContainText("Echo continues here");
  await send(chat(page), "Not now");
  await expect(chat(page).getByRole("alert")).toContainText("continues in a terminal");
  await bridge.stop("SIGKILL");
  await bridge.start();
  await expect(chat(page).getByRole("alert")).toBeEmpty();
  await expect(composer(chat(page))).toHaveValue("Not now");
  await expect(button(chat(page), "Continue here")).toBeVisible();
  await enter(drawer(page), "From the terminal");
  await expect(screen(drawer(page))).toContainText("echo: From the terminal");
  await drawer(page).getByTitle("Close Echo").click();
  await expect(replies(page).last()).toHaveText("From the terminal");

  for (const [round, kill] of [
    () => killEcho(bridge),
    () => bridge.stop("SIGKILL").then(() => bridge.start()),
  ].entries()) {
    await send(chat(page), numbers(200));
    await expect(replies(page).last()).toContainText("1 2 3");
    await kill();
    await expect(chat(page).locator(".note")).toHaveCount(round + 1);
    await expect(agentArea(page)).toContainText("Echo · Cut off");
    await expect(agentNotice(page)).toContainText("Interrupted");
    expect(numbers(200).startsWith(await replies(page).last().textContent())).toBe(true);
    await expect(composer(chat(page))).toBeFocused();
    await send(chat(page), "Still here");
    await expect(replies(page).last()).toHaveText("Still here");
  }
});

test("two tabs share a session, and each keeps its own keyboard", async ({ page, context, bridge }) => {
  await openEcho(page, bridge);
  const other = await context.newPage();
  await other.goto(page.url());
  await send(chat(page), numbers(30));
  await send(chat(other), "And from here");
  for (const tab of [page, other]) await expect(replies(tab)).toHaveText([numbers(30), "And from here"]);

  await button(chat(page), "Continue in terminal").click();
  await expect(keyboard(drawer(page))).toBeFocused();
  await expect(agentArea(other)).toContainText("In a terminal");
  await expect(composer(chat(other))).toBeFocused();
  await button(chat(other), "Continue here").click();
  await expect(drawer(page)).toBeHidden();
  await expect(agentArea(page).locator("iframe")).toBeFocused();
  await expect(composer(chat(page))).toBeFocused();
});

test("the frame gives the keyboard to a dialog or the sidebar, and gets it back", async ({
  page,
  bridge,
}) => {
  await openEcho(page, bridge);
  await page.keyboard.type("one");
  await page.keyboard.press("ControlOrMeta+k");
  await expect(page.getByRole("combobox")).toBeFocused();
  await page
    .frameLocator("iframe")
    .locator("textarea")
    .evaluate((field) => field.focus());
  await expect(page.getByRole("combobox")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(composer(chat(page))).toBeFocused();

  const row = region(page, "sidebar").getByRole("link", { name: /Idle/ });
  const newField = chat(page).locator("body:not([data-old]) textarea");
  for (const [restart, enterFrame] of [
    [() => killEcho(bridge), () => page.keyboard.press("ControlOrMeta+i")],
    [() => bridge.json("plugin", "reload", "echo"), () => newField.click()],
  ]) {
    await row.focus();
    await chat(page)
      .locator("body")
      .evaluate((body) => body.toggleAttribute("data-old"));
    await restart();
    await expect(newField).toHaveValue("one");
    await expect(row).toBeFocused();
    // As a plugin would that draws its field a moment after it has mounted.
    const takesFocus = await newField.evaluate((field) => {
      field.focus();
      return document.activeElement === field;
    });
    expect(takesFocus).toBe(false);
    await expect(row).toBeFocused();
    await enterFrame();
    await expect(composer(chat(page))).toBeFocused();
  }
});

test("a provider's frame gets its context and the refusals' codes, and says when it cannot start", async ({
  page,
  bridge,
}) => {
  const script = `methods["provider.session.send"] = () => refuse(-32013, "Sign in first");
    methods.block = () => fs.writeFileSync(process.env.PLANEAI_PLUGIN_DATA_DIR + "/blocked", "");
    methods.unblock = () => fs.rmSync(process.env.PLANEAI_PLUGIN_DATA_DIR + "/blocked");
    methods["provider.session.resume"] = (params) =>
      fs.existsSync(process.env.PLANEAI_PLUGIN_DATA_DIR + "/blocked") ? refuse(-32013, "Its CLI is missing") : drive(params);`;
  const plugin = await runSidecar(bridge, "host", {
    ...withProvider(script, ["sessions.advisories"], []),
    ui_contributions: [{ id: "chip", label: "chip", placement: "titlebar", entrypoint: "ui.js" }],
  });
  const thread = await bridge.newThread(await bridge.addProject(), undefined, { provider: "host:agent" });
  await pair(page, bridge, `/threads/${thread.id}`);
  const drawn = chat(page).getByRole("button");
  expect(await drawn.evaluate(() => ({ ...context, host: Object.keys(host.session) }))).toMatchObject({
    contribution: { placement: "session.main" },
    provider: { id: "agent", label: "Scripted agent", supports: [] },
    session: { id: thread.id, provider: "host:agent" },
    host: ["send", "interrupt", "onEvent"],
  });
  const chip = page.locator('iframe[title="chip"]').contentFrame().getByRole("button");
  expect(await chip.evaluate(() => "session" in host)).toBe(false);
  const refusal = (length) =>
    drawn.evaluate(
      (_, count) =>
        host.session.send("x".repeat(count)).catch((error) => [error instanceof Error, error.code]),
      length,
    );
  expect([await refusal(1), await refusal(5_000_000)]).toEqual([
    [true, "unavailable"],
    [true, "prompt_too_large"],
  ]);

  await plugin.host("sessions.advisory", {
    session_id: thread.id,
    message: "CI failed",
    severity: "warning",
  });
  await expect(agentNotice(page)).toContainText("CI failed");
  await button(page, "Dismiss notice").click();
  await plugin.call("block");
  await bridge.json("plugin", "disable", "host");
  await expect(agentArea(page)).toContainText("Its plugin is off");
  await bridge.json("plugin", "enable", "host");
  await expect(agentArea(page)).toContainText("Its CLI is missing");
  await plugin.call("unblock");
  await button(page, "Try again").click();
  await expect(drawn).toBeVisible();
  await expect(page.getByText("CI failed")).toBeHidden();
});

test("only a status that ends a busy turn notifies", async ({ page, bridge }) => {
  await page.addInitScript(() => {
    window.notified = [];
    window.Notification = class {
      static permission = "granted";
      static requestPermission = async () => "granted";
      constructor(_, { body }) {
        window.notified.push(body);
      }
    };
  });
  const plugin = await runSidecar(bridge, "host", withProvider());
  const thread = await bridge.newThread(await bridge.addProject(), undefined, { provider: "host:agent" });
  await pair(page, bridge, "/settings/notifications");
  await page.getByRole("switch", { name: "Notify me" }).click();
  await bridge.api.pluginAgents.open.mutate({ threadId: thread.id });
  const shows = (name) => expect(region(page, "sidebar").getByRole("img", { name }).first()).toBeVisible();
  const report = async (status, state) => {
    await plugin.call("notify", { method: "status", params: { session_id: thread.id, status } });
    await shows(state);
  };

  await report("needs_attention", "Waiting for you");
  await report("busy", "Working");
  await bridge.json("plugin", "reload", "host");
  await shows("Cut off");
  await bridge.api.pluginAgents.open.mutate({ threadId: thread.id });
  await report("busy", "Working");
  await report("needs_attention", "Waiting for you");
  await report("idle", "Idle");
  await report("busy", "Working");
  await report("idle", "Idle");
  expect(await page.evaluate(() => window.notified)).toEqual(["Cut off", "Waiting for you", "Finished"]);
});

test("a guest sees the prompts, and no frame", async ({ page, bridge }) => {
  await bridge.json("plugin", "enable", "echo");
  const thread = await bridge.newThread(await bridge.addProject(), "Hello", { provider: "echo:chat" });
  await pair(page, bridge, `/threads/${thread.id}`, { role: "guest" });
  await expect(region(page, "timeline")).toContainText("Hello");
  await expect(page.getByText("The agent's plugin keeps its replies")).toBeVisible();
  await expect(page.locator("iframe")).toHaveCount(0);
});

test("an advisory shows under an agent in a terminal too", async ({ page, scratch }) => {
  scratch.writeConfig(terminalConfig());
  const bridge = await scratch.start();
  const plugin = await runSidecar(bridge, "ci", { capabilities: ["sessions.advisories"] });
  const thread = await bridge.newThread(await bridge.addProject(), undefined, { provider: "cli" });
  await pair(page, bridge, `/threads/${thread.id}`);
  await plugin.host("sessions.advisory", {
    session_id: thread.id,
    message: "A check failed",
    severity: "error",
  });
  await expect(agentNotice(page)).toHaveText("ci: A check failed");
});
