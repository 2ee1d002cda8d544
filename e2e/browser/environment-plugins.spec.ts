import { addEnvironment, sidebarLink, stored, test } from "../support/environments.ts";
import { button, dropOnPage, items, offlineBanner } from "../support/page.ts";
import { composer, expect, pair, pick, region, send } from "../support/playwright.ts";
import { pluginRow, writePlugin } from "../support/plugins.ts";
import { runSidecar } from "../support/sidecars.ts";
import { agentArea, drawer, screen } from "../support/terminal-page.ts";
import { openSettings, runFromPalette, runWebHalf, tab, toasts } from "../support/web-halves.ts";

const WEB = `
  const word = await api.rpc.invoke("word");
  panel(() => <p>Panel of {word}</p>);
  panel(() => null, word);
  api.commands.register({ id: "tell", title: "Tell the word", run: () => api.toast({ title: "It is " + word }) });
  api.injectStyles(":root { --injected: " + word + " }");
  api.ui.replace("app.sidebar", ({ original }) => <>{original}<p>Sidebar of {word}</p></>);`;

/** The same plugin, with another word in its settings. */
async function runWith(bridge, word) {
  const plugin = await runWebHalf(bridge, "same", WEB, {
    server: `method("word", async () => (await api.settings.get()).word);`,
    settingsSchema: { type: "object", properties: { word: { type: "string", default: word } } },
    files: {
      "styles/word.css": `:root { --folder: ${word} }`,
      [`themes/${word}.json`]: JSON.stringify({
        name: word,
        appearance: "dark",
        canvas: "#111",
        accent: "#f80",
      }),
    },
  });
  await bridge.newThread(await bridge.addProject(), undefined, { title: `Thread ${word}` });
  return plugin;
}

const styles = (page) =>
  page.evaluate(() =>
    ["--folder", "--injected"].map((name) =>
      getComputedStyle(document.documentElement).getPropertyValue(name),
    ),
  );
const uiSwitch = (page, name) => page.getByRole("switch", { name: `Load plugin UI from ${name}` });

async function expectLeader(page, word) {
  await expect.poll(() => styles(page)).toEqual([word, word]);
  await expect(region(page, "sidebar")).toContainText(`Sidebar of ${word}`);
  await runFromPalette(page, "Tell the word");
  await expect(toasts(page)).toContainText(`It is ${word}`);
}

async function expectPanel(page, word, notOf) {
  await sidebarLink(page, `Thread ${word}`).click();
  await expect(tab(page, word)).toBeVisible();
  await expect(tab(page, notOf)).toBeHidden();
  await tab(page, "same").click();
  await expect(
    page.frameLocator('iframe[title="same"]:not([inert])').getByText(`Panel of ${word}`),
  ).toBeVisible();
}

test("two bridges run one plugin with their own data, and each is killed and comes back", async ({
  page,
  bridge,
  other,
}) => {
  test.slow();
  await runWith(bridge, "near");
  await runWith(other, "far");
  const fromOther = [];
  page.on(
    "request",
    (request) => request.url().startsWith(`${other.url}/api/plugins`) && fromOther.push(request.url()),
  );
  await pair(page, bridge, "/settings/environments");
  await expect(region(page, "sidebar")).toContainText("Sidebar of near");
  await addEnvironment(page, other);

  await test.step("nothing loads from an environment that is off", async () => {
    await page.getByRole("link", { name: "Plugins", exact: true }).click();
    await pick(page, "Environment", "Cloud");
    await expect(pluginRow(page, "same")).toContainText("Its UI is not loaded here");
    await expect(uiSwitch(page, "Cloud")).not.toBeChecked();
    await uiSwitch(page, "Desk").click();
    await expect.poll(() => styles(page)).toEqual(["", ""]);
    await expect(page.locator("iframe")).toHaveCount(0);
    await openSettings(page, "Appearance");
    await expect(region(page, "settings").getByText(/^(near|far)$/)).toHaveCount(0);
    expect(fromOther).toEqual([]);
  });

  await test.step("panels are each environment's own, and the rest is the main one's", async () => {
    await openSettings(page, "Plugins");
    await uiSwitch(page, "Cloud").click();
    await expect.poll(() => styles(page)).toEqual(["far", "far"]);
    await uiSwitch(page, "Desk").click();
    await expectLeader(page, "near");
    await expectPanel(page, "near", "far");
    await expectPanel(page, "far", "near");
  });

  await test.step("the added one is killed", async () => {
    await other.stop("SIGKILL");
    await expect(offlineBanner(page)).toBeVisible();
    await send(page, "say kept");
    await expect(sidebarLink(page, "Offline Thread far")).toBeVisible();
    await expectPanel(page, "near", "far");
    await expect(offlineBanner(page)).toBeHidden();
    await other.start();
    await expectPanel(page, "far", "near");
    await expect(items(page, "agent")).toHaveText(["kept"]);
  });

  await test.step("the main one is killed, and the next leads", async () => {
    await bridge.stop("SIGKILL");
    await expectLeader(page, "far");
    await send(page, "say alone");
    await expect(items(page, "agent")).toHaveText(["kept", "alone"]);
    await bridge.start();
    await expectLeader(page, "near");
  });
});

test("a plugin's agent in an added environment asks before its UI loads, and waits out its absence", async ({
  page,
  bridge,
  other,
}) => {
  await other.json("plugin", "enable", "echo");
  await other.newThread(await other.addProject(), "From afar", { provider: "echo:chat" });
  await pair(page, bridge, "/settings/environments");
  await addEnvironment(page, other);
  await sidebarLink(page, "From afar").click();
  await expect(agentArea(page)).toContainText("loads no plugin UI from Cloud");
  await expect(page.locator("iframe")).toHaveCount(0);
  await button(page, "Load plugin UI from Cloud").click();
  const chat = agentArea(page).locator("iframe").contentFrame();
  await expect(chat.locator(".reply")).toHaveText("From afar");
  await button(chat, "Continue in terminal").click();
  await expect(screen(drawer(page))).toContainText("Echo continues here");
  await button(chat, "Continue here").click();
  await expect(button(chat, "Continue in terminal")).toBeVisible();
  await expect(agentArea(page)).not.toContainText("In a terminal");
  await expect.poll(() => stored(page)).toContain("From afar");

  await other.stop("SIGKILL");
  await page.reload();
  await expect(agentArea(page)).toContainText("This loads when the connection is back");
  await other.start();
  await expect(composer(chat)).toBeVisible();
  await send(chat, "Back");
  await expect(chat.locator(".reply")).toHaveText(["From afar", "Back"]);
});

test("plugins are uploaded to an added environment, and each one's sidecar fills its own slots", async ({
  page,
  bridge,
  other,
}) => {
  const ui = `export default { async mount(root, { host }) { root.textContent = (await host.settings.get()).word; } };`;
  for (const [each, word] of [
    [bridge, "near"],
    [other, "far"],
  ]) {
    const plugin = await runSidecar(each, "ui", {
      capabilities: ["settings"],
      files: { "ui.js": ui },
      ui_contributions: Object.entries({ footer: "sidebar.footer", chip: "titlebar" }).map(
        ([id, placement]) => ({
          id,
          label: id,
          placement,
          entrypoint: "ui.js",
        }),
      ),
    });
    await plugin.save({ word });
    await each.newThread(await each.addProject(), undefined, { title: `Thread ${word}` });
  }
  const drawn = (id) => page.locator(`iframe[title="${id}"]`);
  await pair(page, bridge, "/settings/environments");
  await addEnvironment(page, other);
  await openSettings(page, "Plugins");
  await pick(page, "Environment", "Cloud");
  await expect(button(page, "Environment: Cloud")).toBeVisible();
  await expect(drawn("footer")).toHaveCount(1);
  await uiSwitch(page, "Cloud").click();
  await expect(drawn("footer")).toHaveCount(2);
  await expect(drawn("footer").last().contentFrame().locator("body")).toContainText("far");

  await dropOnPage(page, writePlugin(bridge, "dropped"));
  await button(page.getByRole("dialog"), "Install").click();
  await expect(pluginRow(page, "dropped")).toBeVisible();
  const has = async ({ api }) => (await api.plugins.list.query()).some(({ id }) => id === "dropped");
  expect([await has(bridge), await has(other)]).toEqual([false, true]);

  for (const word of ["near", "far"]) {
    await sidebarLink(page, `Thread ${word}`).click();
    await expect(drawn("chip").contentFrame().locator("body")).toContainText(word);
  }
});
