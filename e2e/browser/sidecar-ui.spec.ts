import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/bridge.ts";
import { button, chooseFromMenu, items } from "../support/page.ts";
import { composer, expect, openThread, pair, region, test } from "../support/playwright.ts";
import { runSidecar } from "../support/sidecars.ts";

const UI = readFileSync(join(ROOT, "e2e/fixtures/sidecar/ui.js"), "utf8");
const PLACEMENTS = {
  header: "sidebar.header",
  navigation: "sidebar.navigation",
  section: "sidebar.section",
  footer: "sidebar.footer",
  preferences: "preferences",
  pane: "main-pane",
  dialog: "dialog",
  panel: "session.panel",
  chip: "titlebar",
  indicator: "session.indicator",
  meta: "session.meta",
};
const SHORTCUTS = { pane: "Mod+Shift+Y", dialog: "Mod+Shift+U", panel: "Mod+B" };

const runUi = (bridge, ids, ui = UI) =>
  runSidecar(bridge, "ui", {
    name: "Sampler",
    capabilities: ["settings", "projects.read"],
    files: { "ui/all é.js": ui },
    ui_contributions: ids.map((id) => ({
      id,
      label: id,
      placement: PLACEMENTS[id],
      entrypoint: "ui/all é.js",
      shortcut: SHORTCUTS[id],
    })),
  });

const iframe = (page, id) => page.locator(`iframe[title="${id}"]`);
const drawn = (page, id) => iframe(page, id).contentFrame().locator("button").first();
/** Runs in the frame, once it has mounted. */
const within = (page, id, work, value) => drawn(page, id).evaluate(work, value);
const expectSize = (page, id, size) => expect.poll(() => iframe(page, id).boundingBox()).toMatchObject(size);
const palette = async (page, text) => {
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox").fill(text);
  await page.getByRole("option", { name: text }).first().click();
};

test("every placement mounts at its size, with its context", async ({ page, bridge }) => {
  const plugin = await runUi(bridge, Object.keys(PLACEMENTS));
  const thread = await openThread(page, bridge);
  const sizes = {
    header: { height: 32 },
    navigation: { height: 160 },
    section: { height: 32 },
    footer: { height: 34 },
    chip: { width: 88 },
    indicator: { width: 16, height: 16 },
    meta: { width: 40, height: 16 },
  };
  for (const [id, size] of Object.entries(sizes)) {
    await expect(drawn(page, id)).toContainText(id);
    await expectSize(page, id, size);
  }
  const { id, projectId, branch } = thread;
  const session = {
    id,
    projectId,
    branch,
    baseBranch: "main",
    status: "active",
    provider: "test",
    taskKey: null,
  };
  for (const placed of ["chip", "indicator", "meta"])
    expect(await within(page, placed, () => context.session)).toEqual(session);
  expect(await within(page, "header", () => ({ ...context, host: undefined }))).toEqual({
    plugin: expect.objectContaining({ id: "ui", name: "Sampler", state: "running", source_kind: "local" }),
    contribution: expect.objectContaining({ id: "header", placement: "sidebar.header", order: null }),
  });
  await within(page, "meta", () => parent.postMessage({ type: "content-width", width: 900 }, "*"));
  await expectSize(page, "meta", { width: 160 });
  await within(page, "indicator", () => parent.postMessage({ type: "content-width", width: 0 }, "*"));
  await expectSize(page, "indicator", { width: 0 });

  await button(page, "panel").click();
  await expect(drawn(page, "panel")).toHaveText("panel active");
  await within(page, "panel", () => host.navigation.open("ui", "dialog"));
  await expectSize(page, "dialog", { height: 32 });
  await expect(page.getByRole("dialog")).toHaveCount(1);
  expect(await within(page, "dialog", () => "session" in context)).toBe(false);
  await within(page, "dialog", (element) => element.style.setProperty("height", "3000px"));
  await expectSize(page, "dialog", { height: 3000 });
  const { height } = page.viewportSize();
  expect(await page.getByRole("dialog").boundingBox()).toMatchObject({ width: 640, height: height * 0.85 });

  await within(page, "dialog", () => host.navigation.open("ui", "pane"));
  await expect(page).toHaveURL(/\/plugins\/ui\/pane$/);
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(await within(page, "pane", () => host.recipient.getFocusedAgentSession())).toEqual(session);
  await within(page, "pane", () => host.navigation.openPreferences());
  await expect(drawn(page, "preferences")).toBeVisible();
  await expect
    .poll(async () => (await plugin.received("echo")).map(({ disposed }) => disposed).sort())
    .toEqual(["chip", "dialog", "pane", "panel"]);

  await page.goto(`${bridge.url}/threads/${thread.id}`);
  await expect(drawn(page, "chip")).toHaveText("chip active");
  await bridge.api.threads.archive.mutate({ threadId: thread.id });
  await expect(drawn(page, "chip")).toHaveText("chip archived");
  await bridge.api.plugins.disable.mutate({ id: "ui" });
  await expect(page.locator("iframe")).toHaveCount(0);
});

test("a frame reaches its sidecar and the host, and nothing else", async ({ page, bridge }) => {
  await runUi(bridge, ["header", "section", "footer"]);
  await pair(page, bridge);
  const outcomes = await within(
    page,
    "header",
    (_, url) =>
      Promise.all(
        [
          host.call("echo", new Proxy({ a: 1 }, {})),
          host.call("absent"),
          host.call("plugin.shutdown"),
          host.rpc.call("projects.list"),
          host.rpc.call("sessions.list"),
          host.settings.replace({ settings: 1 }).then(host.settings.get),
          host.recipient.getFocusedAgentSession(),
          fetch(url, { mode: "no-cors" }).catch(() => "no network"),
        ].map((work) => work.catch((error) => error instanceof Error && error.message)),
      ),
    bridge.url,
  );
  expect(outcomes).toEqual([
    { a: 1 },
    "plugin RPC error -32601: no such method",
    expect.stringContaining("reserved"),
    { projects: [] },
    expect.stringContaining("not granted"),
    { settings: 1 },
    null,
    "no network",
  ]);

  const first = await within(page, "section", () => born);
  await within(page, "header", () => host.data.changed());
  await expect.poll(() => within(page, "header", () => changes)).toBe(1);
  await expect(async () => expect(await within(page, "section", () => born)).not.toBe(first)).toPass();
  expect(await within(page, "footer", () => changes)).toBe(0);

  await within(page, "header", () => {
    host.data.notify("<b>Saved</b>", "success");
    host.navigation.openExternal("mailto:someone@example.com");
  });
  await expect(page.getByText("<b>Saved</b>")).toBeVisible();
  await expect(page.getByText("Only http and https links")).toBeVisible();
});

test("fonts are there before mount, and the tokens follow the theme in place", async ({ page, bridge }) => {
  await runUi(bridge, ["header"]);
  await pair(page, bridge);
  expect((await within(page, "header", () => fonts)).map((face) => face.replaceAll('"', ""))).toEqual([
    "IBM Plex Sans 100 700 loaded",
    "IBM Plex Mono 400 loaded",
    "IBM Plex Mono 500 loaded",
  ]);
  const names = `font-sans font-mono canvas main surface surface-raised text text-muted text-subtle border
    border-strong accent on-accent accent-subtle success warning danger info radius space-1 space-6`.split(
    /\s+/,
  );
  const read = (_, names) => {
    const style = getComputedStyle(document.documentElement);
    const tokens = names.map((name) => [name, style.getPropertyValue(`--planeai-${name}`)]);
    return {
      ...Object.fromEntries(tokens),
      born,
      scheme: style.colorScheme,
      own: style.getPropertyValue("--border"),
    };
  };
  await within(page, "header", () =>
    document.head.insertAdjacentHTML(
      "beforeend",
      "<style>:root { --planeai-radius: 2px; --border: red }</style>",
    ),
  );
  const light = await within(page, "header", read, names);
  expect(Object.values(light).filter((value) => !value || value.includes("undefined"))).toEqual([]);
  await page.emulateMedia({ colorScheme: "dark" });
  await expect
    .poll(() => within(page, "header", read, names))
    .toMatchObject({
      scheme: "dark",
      born: light.born,
      radius: "2px",
      own: "red",
      text: expect.not.stringMatching(light.text),
    });
});

test("a dialog takes focus, keeps it, and gives it back", async ({ page, bridge }) => {
  await runUi(bridge, ["dialog", "header"]);
  await openThread(page, bridge);
  const dialog = page.getByRole("dialog", { name: "dialog" });
  const hasKeyboard = (id) => expect.poll(() => within(page, id, () => document.hasFocus())).toBe(true);
  await expect(drawn(page, "header")).toBeVisible();

  await composer(page).focus();
  await page.keyboard.press("ControlOrMeta+Shift+U");
  await hasKeyboard("dialog");
  for (const key of ["Tab", "Shift+Tab"]) {
    await button(dialog, "Close").focus();
    await page.keyboard.press(key);
    await hasKeyboard("dialog");
    await drawn(page, "dialog").focus();
    await page.keyboard.press(key);
    await expect(button(dialog, "Close")).toBeFocused();
  }
  await drawn(page, "dialog").click();
  await hasKeyboard("dialog");
  await within(page, "dialog", () =>
    addEventListener("keydown", (event) => event.preventDefault(), { once: true }),
  );
  await page.keyboard.press("Escape");
  expect(await within(page, "dialog", () => host.call("echo", "still open"))).toBe("still open");
  await page.keyboard.press("ControlOrMeta+Shift+U");
  await expect(dialog).toBeHidden();
  await expect(composer(page)).toBeFocused();

  await within(page, "header", (element) => {
    element.onclick = () => host.navigation.open("ui", "dialog");
  });
  const closings = [
    () => page.keyboard.press("Escape"),
    () => button(dialog, "Close").click(),
    () => within(page, "dialog", () => void setTimeout(host.navigation.close)),
  ];
  for (const close of closings) {
    await drawn(page, "header").click();
    await hasKeyboard("dialog");
    await close();
    await expect(dialog).toBeHidden();
    await hasKeyboard("header");
    await expect(drawn(page, "header")).toBeFocused();
  }
});

test("shortcuts, the palette and the app's own keys inside a frame", async ({ page, bridge }) => {
  await runUi(bridge, ["pane", "panel"]);
  const thread = await openThread(page, bridge);
  await expect(button(page, "panel")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+b");
  await expect(drawn(page, "panel")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+Shift+Y");
  await expect(drawn(page, "pane")).toBeVisible();
  await expect(page.getByRole("dialog")).toBeHidden();

  // With no thread open, the panel's key is the sidebar's again.
  await drawn(page, "pane").click();
  await within(page, "pane", () =>
    addEventListener("keydown", (event) => event.key === "k" && event.preventDefault()),
  );
  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.press("ControlOrMeta+b");
  await expect(region(page, "sidebar")).toBeHidden();
  await expect(page.getByRole("dialog")).toBeHidden();

  await within(page, "pane", () => void setTimeout(host.navigation.close));
  await expect(page).toHaveURL(new RegExp(thread.id));
  await palette(page, "Sampler: pane");
  await expect(drawn(page, "pane")).toBeVisible();
  await page.reload();
  await expect(drawn(page, "pane")).toBeVisible();
  await bridge.api.plugins.disable.mutate({ id: "ui" });
  await expect(page.getByText("Its plugin is off.")).toBeVisible();
});

test("a frame cannot keep Mod+N from the app", async ({ page, bridge }) => {
  writeFileSync(join(bridge.home, "keybindings.json"), '[{ "key": "mod+n", "command": "palette.open" }]');
  await runUi(bridge, ["pane"]);
  await pair(page, bridge, "/plugins/ui/pane");
  await expect(region(page, "sidebar").getByRole("button", { name: /Search.*N$/ })).toBeVisible();
  await drawn(page, "pane").click();
  await within(page, "pane", () => addEventListener("keydown", (event) => event.preventDefault(), true));
  await page.keyboard.press("ControlOrMeta+n");
  await expect(page.getByRole("combobox")).toBeFocused();
});

test("the arrow keys run through the sidebar and a plugin's rows", async ({ page, bridge }) => {
  await runUi(bridge, ["section"]);
  const thread = await openThread(page, bridge);
  await within(page, "section", () => {
    window.heard = [];
    const row = (id) => ({
      id,
      onFocus: (active) => heard.push(`${id} ${active}`),
      onSelect: () => heard.push(`${id} select`),
      onExpand: () => heard.push(`${id} expand`),
      onCollapse: () => heard.push(`${id} collapse`),
    });
    host.sidebar.register([row("a"), row("b")]);
    addEventListener("keydown", host.sidebar.handleKeydown);
  });
  await expect(iframe(page, "section")).toHaveAttribute("data-has-rows");
  const heard = () => within(page, "section", () => heard.join(", "));
  await region(page, "sidebar").getByRole("link", { name: thread.title }).focus();
  await page.keyboard.press("ArrowDown");
  await expect.poll(heard).toBe("a true");
  for (const key of ["ArrowRight", "j", "ArrowLeft", "Enter", "ArrowDown"]) await page.keyboard.press(key);
  await expect(page.getByRole("link", { name: "Settings" })).toBeFocused();
  await expect.poll(heard).toBe("a true, a expand, a false, b true, b collapse, b select, b false");
  await within(page, "section", () => host.sidebar.select("a"));
  expect(await heard()).toMatch(/a true$/);
});

test("a contribution that fails says why, and can be retried", async ({ page, bridge }) => {
  const ui = `export const pluginEntrypoint = { mount(root, { contribution: { id } }) {
    if (id === "header") return root.append(Object.assign(document.createElement("button"), { textContent: "Fine" }));
    if (!localStorage.mended) throw new Error("No luck");
    root.append(document.createElement("button"));
  } };`;
  const plugin = await runUi(bridge, ["header", "footer", "pane"], ui);
  await pair(page, bridge, "/plugins/ui/pane");
  await expect(page.getByText("No luck")).toBeVisible();
  await expect.poll(plugin.log).toContain('"pane" could not be shown. No luck');
  await within(page, "header", () => localStorage.setItem("mended", "yes"));
  await button(page, "Retry footer").click();
  await button(page, "Retry").click();
  for (const id of ["footer", "pane"]) await expect(drawn(page, id)).toBeVisible();

  await within(
    page,
    "pane",
    () => void setInterval(() => Array.from({ length: 3000 }, () => parent.postMessage(0, "*"))),
  );
  await expect(page.getByText("Sampler was turned off in this browser")).toBeVisible();
  await expect(page.locator("iframe")).toHaveCount(0);
});

test("actions, advisories and completion prompts show in the app", async ({ page, bridge }) => {
  const capabilities = ["sessions.actions", "sessions.advisories", "sessions.complete"];
  const plugin = await runSidecar(bridge, "pr", { name: "PR", capabilities });
  const thread = await openThread(page, bridge);
  const session_id = thread.id;
  const actions = [
    { id: "open", label: "Open pull request" },
    { id: "other", label: "For another agent", providers: ["codex"] },
  ];
  await plugin.host("sessions.actions", { actions });
  await plugin.host("sessions.advisory", { session_id, message: "CI is red", severity: "error" });
  await expect(items(page, "notice")).toContainText("PR: CI is red");
  await button(page, "Thread actions").click();
  await expect(page.getByRole("menuitem", { name: /Open pull request|another agent/ })).toHaveText([
    "Open pull request",
  ]);
  await page.keyboard.press("Escape");
  await chooseFromMenu(page, `Actions for ${thread.title}`, "Open pull request");
  await expect
    .poll(() => plugin.received("plugin.sessionAction"))
    .toEqual([{ action_id: "open", session_id }]);

  const prompts = page.getByRole("region", { name: "Notifications" });
  await plugin.host("sessions.complete", { session_id, message: "Merged" });
  await page.reload();
  await button(prompts, "Keep").click();
  await expect(prompts).toBeEmpty();
  await plugin.host("sessions.complete", { session_id });
  await expect(button(prompts, "Destroy…")).toBeVisible();
  await button(prompts, "Archive").click();
  await expect(page.getByText("This thread is archived")).toBeVisible();

  const { key } = await bridge.api.tasks.create.mutate({ projectId: thread.projectId, title: "Ship" });
  const linked = await bridge.settled(await bridge.api.tasks.start.mutate({ key }));
  await plugin.host("sessions.complete", { session_id: linked.id });
  await button(prompts, `Move ${key} to Done`).click();
  await expect.poll(() => bridge.api.tasks.get.query({ key })).toMatchObject({ status: "done" });
});
