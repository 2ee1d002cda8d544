import { composer, expect, openThread, pair, region, test } from "../support/playwright.ts";
import { pluginRow, runPlugin, writePlugin } from "../support/plugins.ts";
import {
  bundle,
  frameElement,
  frameOf,
  inFrame,
  openPanel,
  runFromPalette,
  runWebHalf,
  showTab,
  tab,
  toasts,
} from "../support/web-halves.ts";

const COUNTER = `
  let count = 0;
  method("count", () => count);
  method("echo", (input) => ({ input: input ?? "none" }));
  method("refuse", () => { throw new Error("not today"); });
  method("bump", () => api.rpc.publish("count", ++count));`;

test("a bundle written by hand finds exactly the host's members, and the API's values", async ({
  page,
  bridge,
}) => {
  const web = `
    const host = globalThis.__t3PluginHost;
    const { jsx: e } = host.jsxRuntime, { Badge: t } = host.ui;
    var n = { activate(api) { globalThis.api = api; api.rightPanel.register({ name: "demo", title: "demo", component: (p) => e(t, { children: p.threadId }) }); } };
    export { n as default };`;
  await runPlugin(bridge, "demo", { web });
  const thread = await openThread(page, bridge);
  await expect((await showTab(page, "demo")).getByText(thread.id)).toBeVisible();
  const found = await inFrame(page, "demo", () => {
    const host = globalThis.__t3PluginHost;
    const names = (value) => Object.keys(value).sort().join(" ");
    const { version, id, environmentId } = globalThis.api;
    const react = [
      host.react.version.split(".")[0],
      typeof host.reactDom.flushSync,
      typeof host.jsxRuntime.jsxDEV,
    ];
    return {
      host: names(host),
      atom: names(host.atom),
      hooks: names(host.atomReact),
      ui: names(host.ui),
      react,
      version,
      id,
      environmentId,
    };
  });
  expect(found).toEqual({
    host: "atom atomReact jsxRuntime react reactDom ui",
    atom: "family keepAlive make map readable setIdleTTL transform withLabel writable",
    hooks: "RegistryContext useAtomMount useAtomRefresh useAtomSet useAtomSubscribe useAtomValue",
    ui: "Badge Button Empty EmptyContent EmptyDescription EmptyHeader EmptyMedia EmptyTitle Input Label Switch Textarea",
    react: ["19", "function", "undefined"],
    version: 2,
    id: "demo",
    environmentId: (await bridge.api.environment.status.query()).environmentId,
  });
});

test("invoke reaches the server half, and a subscription outlives a killed bridge", async ({
  page,
  bridge,
}) => {
  const body = `
    globalThis.api = api;
    globalThis.heard = [];
    globalThis.stop = api.rpc.subscribe("count", (value) => heard.push(value));
    await api.rpc.invoke("bump");
    panel(() => "Ready");`;
  const { plugin } = await openPanel(page, bridge, body, { server: COUNTER });
  const heard = () => inFrame(page, "demo", () => globalThis.heard);
  const invoke = (...call) =>
    inFrame(
      page,
      "demo",
      (input) =>
        globalThis.api.rpc.invoke(...input).catch((error) => [error.name, error.message, error.code]),
      call,
    );

  // What is published just after subscribing is not missed.
  await expect.poll(heard).toEqual([1]);
  expect(await invoke("echo", { text: "é" })).toEqual({ input: { text: "é" } });
  expect(await invoke("echo")).toEqual({ input: "none" });
  expect(await invoke("refuse")).toEqual([
    "Error",
    expect.stringMatching(/demo.*refuse.*not today/),
    undefined,
  ]);

  await bridge.stop("SIGKILL");
  await expect.poll(() => invoke("count")).toEqual(["Error", expect.stringContaining("offline"), undefined]);
  await bridge.start();
  await expect.poll(() => invoke("count")).toBe(0);
  await plugin.call("bump");
  await expect.poll(heard).toEqual([1, 1]);

  await inFrame(page, "demo", () => {
    globalThis.stop();
    globalThis.api.rpc.subscribe("count", (value) => globalThis.heard.push(`second ${value}`));
  });
  await invoke("bump");
  await expect.poll(heard).toEqual([1, 1, "second 2"]);
});

test("panels and commands share one realm, and app shortcuts work inside it", async ({ page, bridge }) => {
  const body = `
    const count = Atom.keepAlive(Atom.make(0));
    let add;
    const Count = ({ label }) => {
      add = hooks.useAtomSet(count);
      return <ui.Button onClick={() => add((n) => n + 1)}>{label} {hooks.useAtomValue(count)}</ui.Button>;
    };
    panel(() => <Count label="First" />);
    panel(() => <Count label="Second" />, "other");
    api.commands.register({ id: "add", title: "Add ten", keywords: ["tenfold"], run: () => add((n) => n + 10) });
    api.commands.register({ id: "fail", title: "Go wrong", run: async () => { throw new Error("no luck"); } });`;
  bridge.writeFolder("../home", { "keybindings.json": '[{ "key": "alt+t", "command": "plugin.demo.add" }]' });
  const { frame } = await openPanel(page, bridge, body);
  await frame.getByRole("button", { name: "First 0" }).click();
  await runFromPalette(page, "Add ten");
  await runFromPalette(page, "Show the other panel");
  await frame.getByRole("button", { name: "Second 11" }).press("Alt+t");
  await expect(frame.getByRole("button")).toHaveText("Second 21");
  await runFromPalette(page, "Go wrong");
  await expect(toasts(page)).toContainText(/Go wrong failed.*no luck/);
});

test("plugins' tabs are all within reach, in the order of their ids, and follow the thread", async ({
  page,
  bridge,
}) => {
  const { plugin, thread, frame } = await openPanel(page, bridge, "panel(({ threadId }) => threadId);");
  await runWebHalf(bridge, "weather", 'panel(() => null); panel(() => null, "forecast");');
  await runWebHalf(bridge, "alarm", "panel(() => null);");
  const tabs = region(page, "right-panel").getByRole("tab");
  const titles = [
    "Changes",
    "Files",
    "Preview",
    "Details",
    "Terminal",
    "alarm",
    "demo",
    "weather",
    "forecast",
  ];
  await expect(tabs).toHaveText(titles);
  for (const title of ["forecast", "demo"]) {
    await page.getByRole("button", { name: "All panels" }).click();
    await page.getByRole("menuitem", { name: title }).click();
    await expect(tabs.filter({ hasText: title })).toBeInViewport({ ratio: 0.9 });
  }

  await bridge.api.plugins.reload.mutate({ id: plugin.id });
  await expect(frame.getByText(thread.id)).toBeVisible();
  const other = await bridge.newThread({ id: thread.projectId }, undefined, { title: "Second" });
  await page.getByRole("link", { name: "Second" }).click();
  await expect(frame.getByText(other.id)).toBeVisible();
  await expect(tabs).toHaveText(titles);
});

test("an open panel is restored: loading, then itself, and not active once its plugin is off", async ({
  page,
  bridge,
}) => {
  const body = `
    while (await api.rpc.invoke("count") === 1) await new Promise((resolve) => setTimeout(resolve, 50));
    panel(() => "Drawn");`;
  const { plugin, frame } = await openPanel(page, bridge, body, { server: COUNTER });
  const panel = region(page, "right-panel");
  await plugin.call("bump");
  await page.reload();
  await expect(tab(page, "demo")).toHaveAttribute("aria-selected", "true");
  await expect(panel).toContainText("Loading the plugin…");
  await plugin.call("bump");
  await expect(frame.getByText("Drawn")).toBeVisible();
  await bridge.api.plugins.disable.mutate({ id: "demo" });
  await expect(panel).toContainText("Plugin not active");
  await expect(frameElement(page, "demo")).toHaveCount(0);
  await panel.getByRole("button", { name: "Close tab" }).click();
  await expect(tab(page, "demo")).toHaveCount(0);
});

test("Tab goes into a panel and out of it in the page's order", async ({ page, bridge }) => {
  const { frame } = await openPanel(
    page,
    bridge,
    `panel(() => <><ui.Input aria-label="One" /><ui.Button>Two</ui.Button></>);`,
  );
  const hide = page.getByRole("button", { name: "Hide panel" });
  const resizer = page.getByRole("separator", { name: "Panel width" });
  const stops = [hide, frame.getByRole("textbox"), frame.getByRole("button"), resizer];
  await hide.focus();
  for (const stop of stops.slice(1)) {
    await page.keyboard.press("Tab");
    await expect(stop).toBeFocused();
  }
  for (const stop of stops.reverse().slice(1)) {
    await page.keyboard.press("Shift+Tab");
    await expect(stop).toBeFocused();
  }
});

test("a settings panel takes the form's place, as tall as its content, and scrolls with the page", async ({
  page,
  bridge,
}) => {
  const body = `api.settings.registerPanel(() => {
    const [height, setHeight] = useState(100);
    return <div style={{ height, flex: "none" }}><ui.Button onClick={() => setHeight(2000)}>Grow</ui.Button></div>;
  });`;
  await runWebHalf(bridge, "demo", body, {
    settingsSchema: { type: "object", properties: { size: { type: "number" } } },
  });
  await pair(page, bridge, "/settings/plugins");
  await expect(frameElement(page, "demo")).toHaveCount(1);
  await pluginRow(page, "demo").getByRole("button", { name: "Settings" }).click();
  await frameOf(page, "demo").getByRole("button", { name: "Grow" }).click();
  await expect(pluginRow(page, "demo").getByRole("spinbutton")).toHaveCount(0);
  const box = () => frameElement(page, "demo").boundingBox();
  await expect.poll(async () => (await box()).height).toBe(2008);
  const { y } = await box();
  await page.mouse.wheel(0, 600);
  await expect.poll(async () => (await box()).y).toBe(y - 600);
  // It now reaches above the title bar, which it must not cover.
  await page.getByRole("button", { name: "Close Settings" }).click();
  await expect(region(page, "home")).toBeVisible();
});

test("navigate, toast and links act on the app, and bad arguments throw at once", async ({
  page,
  bridge,
  context,
}) => {
  const body = `
    globalThis.api = api;
    panel(() => <div onClick={(event) => event.stopPropagation()}><a href="${bridge.url}/frame/t3">Outside</a></div>);`;
  const { frame } = await openPanel(page, bridge, body);
  const opened = context.waitForEvent("page");
  await frame.getByRole("link").click();
  await expect(await opened).toHaveURL(`${bridge.url}/frame/t3`);

  const thrown = await inFrame(page, "demo", () => {
    const { api } = globalThis;
    const component = () => null;
    return [
      () => api.rightPanel.register({ name: "a b", title: "T", component }),
      () => api.rightPanel.register({ name: "a", title: "", component }),
      () => api.rightPanel.register({ name: "a", title: "T" }),
      () => api.settings.registerPanel("text"),
      () => api.commands.register({ id: "Big", title: "T", run() {} }),
      () => api.commands.register({ id: "a", title: "T" }),
      () => api.navigate("settings"),
      () => api.navigate("//elsewhere.test"),
      () => api.toast({}),
      () => api.toast({ title: "T", type: "loud" }),
      () => api.injectStyles("a {}", { region: "nowhere" }),
    ].map((call) => {
      try {
        return call();
      } catch (error) {
        return error.name;
      }
    });
  });
  expect(thrown).toEqual(Array(11).fill("TypeError"));

  await inFrame(page, "demo", () => {
    globalThis.api.toast({ title: "<b>Saved</b>", description: "All of it", type: "success" });
    globalThis.api.navigate("/settings/plugins");
  });
  await expect(toasts(page)).toContainText("<b>Saved</b>All of it");
  await expect(page).toHaveURL(/\/settings\/plugins$/);
});

test("a failed activation leaves nothing behind and shows on the row, until a fix is saved", async ({
  page,
  bridge,
}) => {
  const register = `
    panel(() => "Fixed");
    api.injectStyles("body { opacity: 0.99 }");
    api.commands.register({ id: "a", title: "Half made", run() {} });
    api.onDeactivate(() => console.log("first cleanup"));
    api.onDeactivate(() => { console.log("second cleanup"); throw new Error("messy"); });`;
  const plugin = await runWebHalf(bridge, "demo", `${register} throw new Error("out of ink");`, {}, "link");
  await pair(page, bridge, "/settings/plugins");
  await expect(pluginRow(page, "demo")).toContainText("failed to start. out of ink");
  await expect(page.locator("iframe, style[data-plugin]")).toHaveCount(0);
  await expect.poll(plugin.log).toMatch(/demo\/web\.js.*second cleanup.*messy.*first cleanup/s);

  writePlugin(bridge, "demo", { web: await bundle(register) });
  await expect(page.locator('style[data-plugin="demo"]')).toHaveCount(1);
  await expect(pluginRow(page, "demo")).not.toContainText("out of ink");
  await bridge.api.plugins.disable.mutate({ id: "demo" });
  await expect(page.locator("iframe, style[data-plugin]")).toHaveCount(0);
  await expect.poll(async () => (await plugin.log()).match(/first cleanup/g)).toHaveLength(2);
});

test("the composer folds while the timeline is scrolled up, if a plugin asks", async ({ page, bridge }) => {
  await runWebHalf(bridge, "demo", "globalThis.api = api; panel(() => null);");
  await openThread(page, bridge, "many 50");
  const access = page.getByRole("button", { name: "Access:" });
  await expect(page.getByText("Message 50")).toBeVisible();
  await expect(tab(page, "demo")).toBeVisible();
  await page.getByRole("log").evaluate((log) => log.scrollBy(0, -600));
  await expect(page.getByRole("button", { name: "Latest" })).toBeVisible();
  await expect(access).toBeVisible();
  await inFrame(page, "demo", () => globalThis.api.composer.setCollapseOnScroll(true));
  await expect(access).toBeHidden();
  await composer(page).click();
  await expect(access).toBeVisible();
});
