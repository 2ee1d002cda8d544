import { approval, attach, button, chooseFromMenu, items, offlineBanner } from "../support/page.ts";
import { composer, expect, openThread, pair, region, send, test } from "../support/playwright.ts";

test("offline is shown, refuses changes, keeps the draft and ends by itself", async ({ page, bridge }) => {
  await openThread(page, bridge, "say first");
  await expect(items(page, "agent")).toHaveText(["first"]);
  await bridge.stop();
  await expect(offlineBanner(page)).toBeVisible();
  await chooseFromMenu(page, "Thread actions", "Archive");
  await expect(page.getByRole("region", { name: "Notifications" })).toContainText("Trestle is offline");
  await button(page, "New thread").click();
  await send(page, "say second");
  await expect(page.getByRole("alert")).toContainText("Not sent");

  await bridge.start();
  await expect(offlineBanner(page)).toBeHidden();
  await expect(page.getByRole("alert")).toBeHidden();
  await composer(page).press("Enter");
  await expect(items(page, "agent")).toHaveText(["second"]);
  expect(await bridge.api.threads.list.query()).toMatchObject([{ status: "active" }, { status: "active" }]);
});

test("a dialog that is first opened offline says so, and opens after reconnecting", async ({
  page,
  bridge,
}) => {
  await openThread(page, bridge);
  await expect(button(page, "Model: Swift")).toBeVisible();
  await bridge.stop();
  await expect(offlineBanner(page)).toBeVisible();
  await page.keyboard.press("ControlOrMeta+k");
  await expect(page.getByRole("region", { name: "Notifications" })).toContainText("Could not open");
  await bridge.start();
  await expect(offlineBanner(page)).toBeHidden();
  await page.keyboard.press("ControlOrMeta+k");
  await expect(region(page, "command-palette")).toBeVisible();
});

test("a page and a plugin whose code could not be fetched come once the bridge is back", async ({
  page,
  bridge,
}) => {
  await openThread(page, bridge);
  let wasAsked = false;
  await page.route("**/assets/web-halves-*", (route) => {
    wasAsked = true;
    return route.abort();
  });
  await bridge.json("plugin", "enable", "notes");
  await expect.poll(() => wasAsked).toBe(true);
  await bridge.stop();
  await expect(offlineBanner(page)).toBeVisible();
  await page.unrouteAll();
  await page.getByRole("link", { name: "Usage" }).click();
  await expect(page.getByText("This page could not be shown")).toBeVisible();

  await bridge.start();
  await expect(page.getByRole("heading", { name: "Usage" })).toBeVisible();
  await page.locator("[data-thread-row]").click();
  await expect(page.getByRole("tab", { name: "Notes" })).toBeVisible();
});

test("an unpaired browser is told how to pair, and a revoked one is signed out", async ({ page, bridge }) => {
  await page.goto(bridge.url);
  await page.getByLabel("Pairing link").fill(bridge.pairingUrl);
  await button(page, "Pair").click();
  await expect(page.getByText("Welcome to Trestle")).toBeVisible();
  const [{ id }] = await bridge.api.access.list.query();
  await bridge.api.access.revoke.mutate({ id });
  await expect(page.getByRole("alert")).toContainText("revoked");
  await page.goto(bridge.pairingUrl);
  await expect(page.getByRole("alert")).toContainText("Each link works once");
});

test("a guest watches one thread live, and has no control that changes anything", async ({
  page,
  bridge,
}) => {
  const project = await bridge.addProject();
  const thread = await bridge.newThread(project, "run ls");
  const hidden = await bridge.newThread(project, undefined, { title: "Private" });
  await pair(page, bridge, `/threads/${thread.id}`, { role: "guest", threadId: thread.id });
  await expect(approval(page)).toContainText("ls");
  await expect(page.getByText("You are watching as a guest.")).toBeVisible();
  await expect(composer(page)).toHaveCount(0);
  await expect(
    page.getByRole("button", { name: /Allow|Reject|actions|New thread|Add project/i }),
  ).toHaveCount(0);
  await expect(page.getByText("Private")).toHaveCount(0);
  await expect(page.getByText("Needs you")).toHaveCount(0);
  await bridge.api.conversation.answer.mutate({ threadId: thread.id, choice: "approve" });
  await expect(items(page, "agent")).toHaveText(["Done."]);
  await page.goto(`${bridge.url}/threads/${hidden.id}`);
  await expect(page.getByText("There is no such thread")).toBeVisible();
});

test("plain HTTP under a host name can pair, start a thread, attach and copy", async ({ page, scratch }) => {
  scratch.writeConfig({ allowed_hosts: ["workbench.test"] });
  const bridge = await scratch.start();
  await bridge.addProject();
  await page.goto(bridge.pairingUrl.replace("127.0.0.1", "workbench.test"));
  expect(await page.evaluate(() => isSecureContext)).toBe(false);
  await attach(page, "notes.txt", "Some notes");
  await expect(button(page, "Remove notes.txt")).toBeVisible();
  await send(page, "blocks");
  await expect(items(page, "agent")).toContainText("Some notes");
  await button(page, "Copy branch").click();
  await composer(page).press("ControlOrMeta+v");
  await expect(composer(page)).toHaveValue("trestle/blocks");
});
