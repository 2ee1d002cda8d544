import { approval } from "../support/page.ts";
import { composer, expect, openThread, pair, region, test } from "../support/playwright.ts";
import { pluginRow, runPlugin } from "../support/plugins.ts";
import {
  frameElement,
  inFrame,
  openPanel,
  openSettings,
  runWebHalf,
  showTab,
  tab,
  toasts,
} from "../support/web-halves.ts";

// A hang is noticed after several seconds, and one that nobody owns up to takes two rounds.
const RECOVERY = { timeout: 60_000 };

// Takes the frame's own port, as a plugin that skips the API would.
const GRAB_PORT = `
  const { postMessage } = MessagePort.prototype;
  MessagePort.prototype.postMessage = function (message, ...rest) {
    if (message?.path) globalThis.port = this;
    return postMessage.call(this, message, ...rest);
  };
  console.log("taking the port");
  globalThis.call = (path, ...values) =>
    port.postMessage({ id: "x", type: "APPLY", path, argumentList: values.map((value) => ({ type: "RAW", value })) });`;

test("a frame has no origin, no storage of the app's, no token and no other plugin's identity", async ({
  page,
  bridge,
}) => {
  const other = await runPlugin(bridge, "other", { server: `let calls = 0; method("who", () => ++calls);` });
  const server = `method("who", () => "demo");`;
  await openPanel(page, bridge, `${GRAB_PORT} globalThis.api = api; panel(() => null);`, { server });
  const found = await inFrame(
    page,
    "demo",
    async (url) => {
      const attempt = async (work) => {
        try {
          return await work();
        } catch (error) {
          return error.name;
        }
      };
      Object.assign(globalThis.api, { id: "other" });
      globalThis.call(["invoke"], "who", null, "other");
      globalThis.call(["constructor", "constructor"], "top.ran = 1");
      globalThis.port.postMessage({
        id: "y",
        type: "SET",
        path: ["__proto__", "polluted"],
        value: { type: "RAW", value: 1 },
      });
      return [
        origin,
        await attempt(() => parent.document.title),
        await attempt(() => parent.localStorage.length),
        await attempt(() => indexedDB.open("trestle")),
        await attempt(() => document.cookie),
        (await attempt(async () => (await fetch(`${url}/api/plugins/demo/web.js`)).ok)) === true,
        await globalThis.api.rpc.invoke("who"),
      ];
    },
    bridge.url,
  );
  expect(found).toEqual([
    "null",
    "SecurityError",
    "SecurityError",
    "SecurityError",
    "SecurityError",
    false,
    "demo",
  ]);
  expect(await other.call("who")).toBe(1);
  expect(await page.evaluate(() => [globalThis.ran, {}.polluted])).toEqual([undefined, undefined]);

  await page.goto(`${bridge.url}/frame/t3`);
  expect(await page.evaluate(() => origin)).toBe("null");
});

test("a forwarded key counts only from the focused frame, and never approves", async ({ page, bridge }) => {
  await runWebHalf(bridge, "demo", `${GRAB_PORT} globalThis.api = api; panel(() => <input />);`);
  await openThread(page, bridge, "run make");
  const frame = await showTab(page, "demo");
  const press = async (key, shiftKey = false) => {
    const keys = { key, code: key, ctrlKey: true, metaKey: false, altKey: false, shiftKey, repeat: false };
    await inFrame(
      page,
      "demo",
      (given) => {
        globalThis.call(["pressKey"], given);
        globalThis.api.toast({ title: `Pressed ${given.key}` });
      },
      keys,
    );
    await expect(toasts(page)).toContainText(`Pressed ${key}`);
  };
  await expect(approval(page)).toBeVisible();
  await composer(page).focus();
  await press("b");
  await expect(region(page, "sidebar")).toBeVisible();
  await frame.getByRole("textbox").click();
  await press("Enter", true);
  await press("b");
  await expect(region(page, "sidebar")).toHaveCount(0);
  await page.reload();
  await expect(approval(page)).toBeVisible();
});

test("a frame that is not showing cannot take the focus", async ({ page, bridge }) => {
  await runWebHalf(bridge, "demo", "panel(() => null);");
  await openThread(page, bridge);
  await expect(tab(page, "demo")).toBeVisible();
  await composer(page).click();
  await inFrame(page, "demo", () => {
    document.body.appendChild(document.createElement("input")).focus();
    window.focus();
  });
  await expect.poll(() => inFrame(page, "demo", () => document.hasFocus())).toBe(false);
  await page.keyboard.type("Still mine");
  await expect(composer(page)).toHaveValue("Still mine");
});

test("a web half that spins is turned off while the user types, and the others come back", async ({
  page,
  bridge,
}) => {
  await runWebHalf(bridge, "calm", `setInterval(() => {}, 5); panel(() => "Calm");`);
  const { frame } = await openPanel(
    page,
    bridge,
    `panel(() => <button onClick={() => setTimeout(() => { for (;;); }, 300)}>Spin</button>);`,
  );
  await frame.getByRole("button").click();
  await composer(page).pressSequentially("Typing all the while", { delay: 50 });
  await expect(toasts(page)).toContainText("demo was turned off in this browser", RECOVERY);
  await page.keyboard.type(", and after");
  await expect(composer(page)).toHaveValue("Typing all the while, and after");
  await expect((await showTab(page, "calm")).getByText("Calm")).toBeVisible();

  await page.reload();
  await expect(tab(page, "calm")).toBeVisible();
  await openSettings(page, "Plugins");
  await expect(pluginRow(page, "demo")).toContainText("It stopped responding.");
  await expect(frameElement(page, "demo")).toHaveCount(0);
  await pluginRow(page, "demo").getByRole("button", { name: "Try again" }).click();
  await expect(frameElement(page, "demo")).toHaveCount(1);
});

test("where frames share the page's host, one that spins unseen is found as they return one by one", async ({
  page,
  scratch,
}) => {
  scratch.writeConfig({ allowed_hosts: ["workbench.test"] });
  const bridge = await scratch.start();
  await runWebHalf(bridge, "calm", `panel(() => "Calm");`);
  await runWebHalf(bridge, "sly", `AbortSignal.timeout(1000).onabort = () => { for (;;); };`);
  const thread = await bridge.newThread(await bridge.addProject());
  await page.goto(
    bridge.pairingUrl.replace("127.0.0.1", "workbench.test").replace("/#", `/threads/${thread.id}#`),
  );
  await expect(frameElement(page, "calm")).toHaveAttribute("src", "/frame/t3");
  await expect(toasts(page)).toContainText("sly was turned off in this browser", RECOVERY);
  await expect((await showTab(page, "calm")).getByText("Calm")).toBeVisible();
});

test("a web half that floods the app is turned off", async ({ page, bridge }) => {
  await runWebHalf(
    bridge,
    "loud",
    `${GRAB_PORT} for (let count = 0; count < 50_000; count++) call(["noise"]);`,
  );
  await pair(page, bridge, "/settings/plugins");
  await expect(pluginRow(page, "loud")).toContainText("more messages than it could keep up with", RECOVERY);
});

test("?safe gets back to Settings past a plugin that hides everything", async ({ page, bridge }) => {
  await pair(page, bridge);
  await runWebHalf(bridge, "curtain", "", { files: { "styles/all.css": "#app { display: none }" } });
  await expect(region(page, "main")).toBeHidden();
  await page.goto(`${bridge.url}/?safe`);
  await page.getByRole("link", { name: "Manage plugins" }).click();
  await expect(pluginRow(page, "curtain")).toContainText("Running");
  await expect(page.locator("iframe, style[data-plugin]")).toHaveCount(0);
  await page.getByRole("switch", { name: "Run curtain" }).click();
  await expect(pluginRow(page, "curtain")).toContainText("Off");
  await page.getByRole("button", { name: "Leave safe mode" }).click();
  await expect(page.getByText("Safe mode.")).toHaveCount(0);
  await expect(pluginRow(page, "curtain")).toBeVisible();
});

test("safe mode is offered after a load that never finished", async ({ page, bridge, context }) => {
  await runWebHalf(bridge, "demo", "");
  await pair(page, bridge);
  await expect(frameElement(page, "demo")).toHaveCount(1);
  const crashed = page.waitForEvent("crash");
  void (await context.newCDPSession(page)).send("Page.crash").catch(() => {});
  await crashed;
  const next = await context.newPage();
  // Playwright's own clock would reach for the crashed page too.
  await next.addInitScript(() => {
    const { now } = Date;
    Date.now = () => now() + 60_000;
  });
  await next.goto(bridge.url);
  await expect(next.getByText("The last load never finished.")).toBeVisible();
  await next.getByRole("button", { name: "Leave safe mode" }).click();
  await expect(frameElement(next, "demo")).toHaveCount(1);
});

test("with no web half on, React is never downloaded", async ({ page, bridge }) => {
  await runPlugin(bridge, "plain", {
    server: "api.log.info('up');",
    files: { "styles/a.css": "body { tab-size: 3 }" },
  });
  const paths = [];
  page.on("request", (request) => paths.push(new URL(request.url()).pathname));
  await openThread(page, bridge);
  await expect(page.locator("body")).toHaveCSS("tab-size", "3");
  expect(paths.filter((path) => /^\/frame\/|web-halves/.test(path))).toEqual([]);
});
