import { drawn, expectSize, PLACEMENTS, runUi, within } from "../support/contributions.ts";
import { button, chooseFromMenu, items } from "../support/page.ts";
import { expect, openThread, pair, test } from "../support/playwright.ts";
import { runSidecar } from "../support/sidecars.ts";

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
  await expect(page.getByRole("menuitem", { name: /Open pull request|For another agent/ })).toHaveText([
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
