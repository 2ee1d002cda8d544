// What plugins that are published for the two formats rely on.
import { button } from "../support/page.ts";
import { composer, expect, openThread, pair, region, test } from "../support/playwright.ts";
import { pluginRow } from "../support/plugins.ts";
import { runSidecar } from "../support/sidecars.ts";
import { openPanel, openSettings, runFromPalette, runWebHalf, toasts } from "../support/web-halves.ts";

const withUi = (placement, body) => ({
  host_api_version: "planeai.plugin-host.v7",
  ui_contributions: [{ id: "own", label: "Own", placement, entrypoint: "ui.js" }],
  files: { "ui.js": `export default { mount(root, { host }) { ${body}; return () => {}; } };` },
});
const ownFrame = (page) => page.frameLocator('iframe[title="Own"]');

test("with the page frame replaced, Back stands alone, and Esc leaves and gives the focus back", async ({
  page,
  bridge,
}) => {
  await bridge.api.plugins.enable.mutate({ id: "focus-layout" });
  await openThread(page, bridge);
  await expect(region(page, "sidebar").locator("trestle-piece").first()).toBeAttached();
  for (const name of ["Settings", "Usage"]) {
    await page.getByRole("link", { name, exact: true }).click();
    await expect(button(page, "Back")).toBeVisible();
    await expect(button(page, `Close ${name}`)).toBeHidden();
    await page.keyboard.press("Escape");
    await expect(composer(page)).toBeFocused();
  }
});

test("a plugin with only a web half has failed when that does not start", async ({ page, bridge }) => {
  await runWebHalf(bridge, "broken", 'throw new Error("Out of luck");');
  await pair(page, bridge);
  await openSettings(page, "Plugins");
  await expect(pluginRow(page, "broken")).toContainText(/Failed.*Out of luck/);
});

test("the kit's input is as high as its button, and the common variables are defined", async ({
  page,
  bridge,
}) => {
  const { frame } = await openPanel(
    page,
    bridge,
    `panel(() => <div className="flex items-start"><ui.Input /><ui.Button>Go</ui.Button></div>);`,
  );
  for (const role of ["textbox", "button"]) await expect(frame.getByRole(role)).toHaveCSS("height", "28px");
  const names = ["text-xs", "text-sm", "radius-md", "radius-lg", "radius-xl", "radius-2xl", "font-mono"];
  const missing = (body, all) => all.filter((name) => !getComputedStyle(body).getPropertyValue(`--${name}`));
  for (const scope of [page, frame]) expect(await scope.locator("body").evaluate(missing, names)).toEqual([]);
});

test("a bare heading, paragraph and button get PlaneAI's baseline", async ({ page, bridge }) => {
  await runSidecar(
    bridge,
    "bare",
    withUi("main-pane", 'root.innerHTML = "<h1>A</h1><h2>B</h2><h3>C</h3><p>D</p><button>E</button>"'),
  );
  await pair(page, bridge, "/plugins/bare/own");
  const frame = ownFrame(page);
  for (const [tag, size] of Object.entries({ h1: 20, h2: 15, h3: 13, p: 13 })) {
    await expect(frame.locator(tag)).toHaveCSS("font-size", `${size}px`);
    await expect(frame.locator(tag)).toHaveCSS("margin", "0px");
  }
  const atRest = await button(frame, "E").evaluate((element) => getComputedStyle(element).backgroundColor);
  await expect(async () => {
    await button(frame, "E").hover();
    await expect(button(frame, "E")).not.toHaveCSS("background-color", atRest, { timeout: 1000 });
  }).toPass();
});

test("the project form that a dialog opens has the keyboard, and Esc closes it alone", async ({
  page,
  bridge,
}) => {
  const body = `root.innerHTML = "<input aria-label='Behind'><button>Add</button>";
    root.querySelector("button").onclick = () => host.interaction.openProjectForm()`;
  await runSidecar(bridge, "asker", withUi("dialog", body));
  await openThread(page, bridge);
  await expect(composer(page)).toBeFocused();
  await runFromPalette(page, "asker: Own");
  await button(ownFrame(page), "Add").press("Enter");
  const form = page.getByRole("dialog", { name: /project/i });
  const field = form.locator("input").first();
  await expect(field).toBeFocused();
  await page.keyboard.type("typed");
  await expect(field).toHaveValue(/typed$/);
  await page.keyboard.press("Escape");
  await expect(form).toBeHidden();
  await expect(page.locator('iframe[title="Own"]')).toBeFocused();
});

test("a plugin's command reaches a palette that is already open, below the rows that are there", async ({
  page,
  bridge,
}) => {
  await openThread(page, bridge, undefined, { title: "Late: Own work" });
  await page.keyboard.press("Control+k");
  await page.getByRole("combobox").fill("late: Own");
  await expect(page.getByRole("option")).toHaveText([/Late: Own work/]);
  await runSidecar(bridge, "late", withUi("dialog", ""));
  await expect(page.getByRole("option")).toHaveText([/Late: Own work/, "late: Own"]);
});

test("a toast's action that throws is shown, and rows registered twice are all kept", async ({
  page,
  bridge,
}) => {
  const body = `root.innerHTML = "<button>Rows</button><output></output>";
    const row = (id) => ({ id, onFocus: (active) => active && root.querySelector("output").append(id) });
    host.sidebar.register([row("a")]);
    host.sidebar.register([row("b")]);
    root.onkeydown = host.sidebar.handleKeydown`;
  await runSidecar(bridge, "rows", withUi("sidebar.section", body));
  const toast = `host.interaction.showToast({ id: "t", message: "Ready", actions: [{ key: "g", label: "Go", run() { throw new Error("Out of luck"); } }] })`;
  const parts = withUi("interaction", toast);
  await runSidecar(bridge, "toaster", {
    ...parts,
    ui_contributions: [{ ...parts.ui_contributions[0], label: "Toaster" }],
  });
  await pair(page, bridge);
  await toasts(page).getByRole("button", { name: "Go" }).click();
  await expect(toasts(page)).toContainText("Out of luck");
  for (const _ of "ab") await button(ownFrame(page), "Rows").press("ArrowDown");
  await expect(ownFrame(page).locator("output")).toHaveText("ab");
});
