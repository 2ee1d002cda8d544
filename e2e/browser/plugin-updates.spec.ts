import { button } from "../support/page.ts";
import { expect, pair, test } from "../support/playwright.ts";
import { pluginRow, runPlugin, writePlugin } from "../support/plugins.ts";
import { runSidecar, writeSidecar } from "../support/sidecars.ts";

const web = (body) => `export default { activate() { ${body} } };`;
const update = (bridge, version, source) =>
  bridge.api.plugins.install.mutate({ path: writePlugin(bridge, "weather", { version, web: source }) });

for (const [fault, source] of Object.entries({
  "cannot be parsed": "export default {",
  throws: web('throw new Error("Too new");'),
  hangs: web("while (true);"),
})) {
  test(`an update whose web half ${fault} is undone by the first browser to load it`, async ({
    page,
    bridge,
  }) => {
    await runPlugin(bridge, "weather", { web: web("") });
    await update(bridge, "2.0.0", source);
    await pair(page, bridge, "/settings/plugins");
    await expect(page.getByText("An update was rolled back")).toBeVisible({ timeout: 20_000 });
    const row = pluginRow(page, "weather");
    await expect(row).toContainText("Version 2.0.0 could not start, so 1.0.0 is back");
    await expect(row.getByRole("button")).toHaveText(["Log", "Reload", "Remove"]);
  });
}

test("an update that works stays until the user rolls it back", async ({ page, bridge }) => {
  const plugin = await runPlugin(bridge, "weather", { web: web("") });
  await pair(page, bridge, "/settings/plugins");
  await update(bridge, "2.0.0", web(";"));
  await expect.poll(plugin.row).toMatchObject({ version: "2.0.0", ui: { onTrial: false } });
  const row = pluginRow(page, "weather");
  await button(row, "Roll back").click();
  const dialog = page.getByRole("dialog", { name: "Roll weather back to 1.0.0?" });
  await button(dialog, "Roll back").click();
  await expect(row).toContainText("weather · 1.0.0");
  await expect(button(row, "Roll back")).toBeHidden();
});

test("an update whose contribution cannot be shown is undone", async ({ page, bridge }) => {
  const parts = (version, body) => ({
    version,
    files: { "ui.js": `export default { mount(root) { ${body} } };` },
    ui_contributions: [{ id: "foot", label: "Foot", placement: "sidebar.footer", entrypoint: "ui.js" }],
  });
  await runSidecar(bridge, "car", parts("1.0.0", 'root.append("First");'));
  await pair(page, bridge, "/");
  const path = writeSidecar(bridge, "car", parts("2.0.0", 'throw new Error("Too new");'));
  await bridge.api.plugins.install.mutate({ path });
  await expect(page.getByText(/2.0.0 could not start, so 1.0.0 is back.*Too new/)).toBeVisible();
  await expect(page.frameLocator('iframe[title="Foot"]').getByText("First")).toBeVisible();
});
