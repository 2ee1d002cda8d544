import { expect, region, test } from "../support/playwright.ts";
import { pluginRow, runPlugin } from "../support/plugins.ts";
import { inFrame, openPanel, openSettings, PIXEL, runWebHalf, toasts } from "../support/web-halves.ts";

test("alert becomes a toast, a question is cancelled aloud, and the whole console is logged", async ({
  page,
  bridge,
}) => {
  const body = `
    const ask = () => {
      alert("Saved");
      console.debug({ answers: new Set([confirm("Delete it?"), prompt("Name?")]), cause: new Error("deep") });
    };
    panel(() => <button onClick={ask}>Ask</button>);`;
  const { plugin, frame } = await openPanel(page, bridge, body);
  await frame.getByText("Ask").click();
  await expect(toasts(page)).toContainText("Delete it?");
  await expect(toasts(page)).toContainText("Saved");
  await expect
    .poll(plugin.log)
    .toMatch(/confirm\(\) cannot open.*"answers":\[false,null\],"cause":"Error: deep/s);
});

test("assets load in the frame and in injected styles, and a name cannot lead elsewhere", async ({
  page,
  bridge,
}) => {
  const body = `
    globalThis.api = api;
    const url = await api.assetUrl("art/dot é.png");
    api.injectStyles('[data-t3-region="sidebar"] { background-image: url(' + url + ') }');
    panel(() => <img alt="Dot" src={url} />);`;
  const files = { "assets/art/dot é.png": PIXEL, "assets/words.txt": "Words" };
  const { frame } = await openPanel(page, bridge, body, { files });
  await expect(frame.getByRole("img")).toHaveJSProperty("naturalWidth", 1);
  const bytes = await region(page, "sidebar").evaluate(async (sidebar) => {
    const image = Object.assign(new Image(), { src: getComputedStyle(sidebar).backgroundImage.slice(5, -2) });
    return image.decode().then(() => image.naturalWidth);
  });
  expect(bytes).toBe(1);
  const results = await inFrame(page, "demo", async () => {
    const { assetUrl } = globalThis.api;
    const refusal = (name) => assetUrl(name).catch((error) => error.message);
    const url = await assetUrl("words.txt");
    return [
      await (await fetch(url)).text(),
      url === (await assetUrl("words.txt")),
      await refusal("none.png"),
      await refusal("../web.js"),
    ];
  });
  expect(results).toEqual([
    "Words",
    true,
    expect.stringContaining("no file"),
    expect.stringContaining("inside assets/"),
  ]);
});

test("a bundle that is no plugin, and a panel that throws, each say why", async ({ page, bridge }) => {
  await runPlugin(bridge, "empty", { web: "export const nothing = 1;" });
  await runPlugin(bridge, "garbled", { web: "export default {" });
  const body = `panel(() => { if (!globalThis.mended) throw new Error("torn"); return "Whole"; });`;
  const { frame } = await openPanel(page, bridge, body);
  await expect(frame.getByRole("alert")).toContainText("torn");
  await inFrame(page, "demo", () => Object.assign(globalThis, { mended: true }).mended);
  await frame.getByRole("button", { name: "Try again" }).click();
  await expect(frame.getByText("Whole")).toBeVisible();
  await openSettings(page, "Plugins");
  await expect(pluginRow(page, "empty")).toContainText('needs an "activate" function');
  await expect(pluginRow(page, "garbled")).toContainText("Unexpected end of input");
});

test("each plugin has its own localStorage across reloads, and random UUIDs on plain HTTP", async ({
  page,
  scratch,
}) => {
  scratch.writeConfig({ allowed_hosts: ["workbench.test"] });
  const bridge = await scratch.start();
  const body = `
    localStorage.loads = Number(localStorage.getItem("loads")) + 1;
    localStorage.setItem(api.id, crypto.randomUUID().length);
    api.toast({ title: api.id + JSON.stringify({ ...localStorage }) });`;
  await runWebHalf(bridge, "one", body);
  await page.goto(bridge.pairingUrl.replace("127.0.0.1", "workbench.test"));
  await expect(toasts(page)).toContainText('one{"loads":"1","one":"36"}');
  await runWebHalf(bridge, "two", body);
  await expect(toasts(page)).toContainText('two{"loads":"1","two":"36"}');
  await page.reload();
  await expect(toasts(page)).toContainText('one{"loads":"2","one":"36"}');
});
