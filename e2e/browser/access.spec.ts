import { listRow, stored } from "../support/environments.ts";
import { button, chooseFromMenu, items } from "../support/page.ts";
import { composer, expect, openThread, pair, pick, region, test } from "../support/playwright.ts";
import { runSidecar } from "../support/sidecars.ts";
import { openSettings, runWebHalf, showTab } from "../support/web-halves.ts";
import { http } from "../support/wire.ts";

const shown = (page, label) => page.getByRole("figure", { name: label }).locator("code").innerText();

test("a thread is shared, its guest is seen watching, and revoking shuts them out", async ({
  page,
  browser,
  bridge,
}) => {
  const thread = await openThread(page, bridge, undefined, { title: "Shown" });
  await chooseFromMenu(page, "Thread actions", "Share");
  await expect(page.getByRole("dialog")).toContainText(/Its terminals.*Output can contain secrets/);
  await pick(page, "Access ends after", "1 hour");
  await button(page, "Make link").click();
  await expect(page.getByRole("img", { name: "QR code of the link" })).toBeVisible();
  await expect(page.getByRole("dialog")).toContainText("works only on this machine");
  const link = await shown(page, "Link");
  await button(page, "Done").click();
  await openSettings(page, "Access");
  await expect(listRow(page, "Unused links", 'Guest of "Shown"')).toBeVisible();

  const guest = await browser.newPage();
  await guest.goto(link);
  await bridge.send(thread, "say live");
  await expect(items(guest, "agent")).toHaveText(["live"]);
  await expect(listRow(page, "Unused links", "Guest")).toBeHidden();
  const row = listRow(page, "Sessions", 'Guest of "Shown"');
  await expect(row).toContainText('Watching "Shown"');
  expect((await bridge.api.access.list.query()).at(-1).expiresAt).toBeLessThan(Date.now() + 3_600_001);
  await guest.getByRole("link", { name: "Settings" }).click();
  await expect(region(guest, "settings-nav").getByRole("link")).toHaveText(["Appearance"]);
  await expect(row).toContainText("Connected now");

  await row.getByRole("button", { name: "Revoke" }).click();
  await expect(guest.getByRole("alert")).toContainText("revoked or has expired. Ask the owner");
  await expect(row).toBeHidden();
  await guest.close();
});

test("a guest who opens another thread's expired link is told so, and keeps their own thread", async ({
  page,
  bridge,
}) => {
  const project = await bridge.addProject();
  const linkTo = async (title, terms) => {
    const { id: threadId } = await bridge.newThread(project, undefined, { title });
    return (await bridge.api.access.pair.mutate({ role: "guest", threadId, ...terms })).url;
  };
  const expired = await linkTo("Other", { expiresInMs: 1 });
  const own = await linkTo("Shared");
  await page.goto(own);
  await expect(page.getByText("You are watching as a guest.")).toBeVisible();
  await page.goto(expired);
  await expect(page.getByRole("alert")).toContainText("This link has been used already, or has expired");
  await button(page, "Go back to what was shared with you").click();
  await expect(page.getByRole("link", { name: /Shared/ }).first()).toBeVisible();
  await page.goto(own);
  await expect(page.getByText("You are watching as a guest.")).toBeVisible();
});

test("an owner who opens a guest's link sees the guest's view, and stays the owner", async ({
  page,
  bridge,
}) => {
  const thread = await openThread(page, bridge);
  const tryout = await page.context().newPage();
  await tryout.goto((await bridge.api.access.pair.mutate({ role: "guest", threadId: thread.id })).url);
  await expect(tryout.getByText("You are watching as a guest.")).toBeVisible();
  expect(await stored(tryout)).not.toContain('"role":"guest"');
  await tryout.reload();
  await expect(composer(tryout)).toBeVisible();
});

test("an environment's guest gets web halves with read access, and no PlaneAI-format frame", async ({
  page,
  bridge,
}) => {
  await runWebHalf(
    bridge,
    "demo",
    `const access = await api.rpc.invoke("access"); panel(() => <p>Access: {access}</p>);`,
    {
      server: `method("access", (_, { access }) => access);`,
    },
  );
  await runSidecar(bridge, "ui", {
    files: { "ui.js": "export default { mount() {} };" },
    ui_contributions: [{ id: "footer", label: "footer", placement: "sidebar.footer", entrypoint: "ui.js" }],
  });
  const thread = await bridge.newThread(await bridge.addProject());
  await pair(page, bridge, `/threads/${thread.id}`, { role: "guest" });
  await expect((await showTab(page, "demo")).getByText("Access: read")).toBeVisible();
  await expect(page.locator("iframe")).toHaveCount(1);
});

test("a device is paired by link, and an agent is given a working configuration", async ({
  page,
  browser,
  bridge,
}) => {
  await pair(page, bridge, "/settings/access");
  await expect(listRow(page, "Sessions", "This browser")).toContainText("Owner");
  await button(page, "Pair a device").click();
  await button(page, "Make link").click();
  const device = await browser.newPage();
  await device.goto(await shown(page, "Link"));
  await expect(device.getByText("Welcome to Trestle")).toBeVisible();
  await device.close();
  await button(page, "Done").click();

  await button(page, "Connect an agent").click();
  await page.getByLabel("Name").fill("Editor");
  await pick(page, "Mode", "Full access");
  await button(page, "Make token").click();
  const { url, headers } = JSON.parse(await shown(page, "Configuration")).mcpServers.trestle;
  const { body } = await http({ url }, "POST", "", {
    headers: {
      ...headers,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }),
  });
  expect(body).toContain("thread_start");
  await button(page, "Done").click();
  await expect(listRow(page, "Sessions", "Editor")).toContainText("Agent · Full access");
});

test("the app connects while the browser thinks that it is offline", async ({ page, bridge }) => {
  await page.addInitScript(() => Object.defineProperty(navigator, "onLine", { value: false }));
  await openThread(page, bridge, "say connected");
  await expect(items(page, "agent")).toHaveText(["connected"]);
});
