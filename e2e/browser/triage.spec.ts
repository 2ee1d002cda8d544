import { createECDH, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { decrypt } from "http_ece";
import { gate } from "../support/agent.ts";
import { expectAccessible } from "../support/axe.ts";
import { TEST_AGENT } from "../support/bridge.ts";
import { approval, button, chooseFromMenu } from "../support/page.ts";
import { expect, pair, pick, region, test } from "../support/playwright.ts";
import { configureGit } from "../support/review.ts";

const sidebar = (page) => region(page, "sidebar");
const rows = (page) => sidebar(page).locator("[data-thread-row]");
const row = (page, title) => rows(page).filter({ hasText: title }).last();

async function threads(bridge, ...titles) {
  const project = await bridge.addProject();
  const made = [];
  for (const title of titles) made.push(await bridge.newThread(project, undefined, { title }));
  return made;
}

test("thirty threads show their agent, their lines and their true state", async ({
  page,
  scratch: bridge,
}) => {
  test.slow();
  bridge.writeConfig({ providers: { test: TEST_AGENT, other: { ...TEST_AGENT, label: "Other agent" } } });
  await bridge.start();
  configureGit(bridge);
  const [api, site] = [await bridge.addProject("api"), await bridge.addProject("storefront")];
  for (let number = 1; number <= 23; number++)
    await bridge.newThread(site, undefined, { title: `Translate page ${number}` });
  const start = async (title, prompt, provider = "test") => {
    const thread = await bridge.newThread(api, prompt, { title, provider });
    return prompt.startsWith("wait") ? thread : bridge.settled(thread);
  };
  const landed = await start("Drop the old flags", "shell echo none > flags");
  await bridge.json("thread", "commit", landed.id, "--message", "Drop");
  await bridge.json("thread", "merge", landed.id);
  await start("Upgrade the parser", "crash", "other");
  await start("Explain the cache", "say It is warm.", "other");
  await start("Rate limits for the public search endpoint", "shell seq 120 > limits; : > README.md");
  await start("Migrate sessions", "run npm run migrate", "other");
  await start("Speed up the import", gate(bridge).prompt);
  const pinned = await start("Fix the retry loop", "work");
  await bridge.json("thread", "pin", pinned.id);
  await pair(page, bridge, `/threads/${pinned.id}`);

  await expect(row(page, "Speed up")).toContainText(/Working <?\dm · Test agent/);
  await expect(row(page, "Migrate")).toContainText("Needs approval · Other agent");
  await expect(row(page, "Rate limits")).toContainText(/Has changes · Test agent.*\+120.*1/);
  await expect(row(page, "Upgrade")).toContainText("Failed");
  await expect(row(page, "Drop the old")).toContainText("Landed");
  await expect(row(page, "Explain").getByRole("img", { name: "Unread" })).toBeVisible();
  await expect(row(page, "Fix the retry").getByRole("img", { name: "Unread" })).toBeHidden();
  await expectAccessible(page, "Thirty threads");

  await row(page, "Rate limits").getByRole("link").click();
  await expect(row(page, "Rate limits").getByRole("img", { name: "Unread" })).toBeHidden();
  await expect(row(page, "Rate limits")).toContainText("Has changes");

  await button(page, "Filter the threads").click();
  await page.getByPlaceholder("Filter…").fill("other ca");
  await expect(rows(page)).toHaveText([/Explain the cache/]);
  await page.getByPlaceholder("Filter…").fill("");
  await pick(page, "State", "Has changes");
  await expect(rows(page)).toHaveText([/Fix the retry/, /Rate limits/]);
  await expectAccessible(page, "Filtered");
  await page.setViewportSize({ width: 390, height: 780 });
  await page.getByRole("button", { name: /sidebar/i }).click();
  await button(page, "Clear the filter").click();
  await expectAccessible(page, "Thirty threads on a phone");
});

test("threads are pinned, snoozed, marked unread and archived together", async ({ page, bridge }) => {
  const [, pear] = await threads(bridge, "Apple", "Pear", "Plum", "Quince");
  await pair(page, bridge);
  await chooseFromMenu(page, "Actions for Apple", "Pin");
  await expect(rows(page)).toHaveText([/Apple/, /Quince/, /Plum/, /Pear/]);
  await chooseFromMenu(page, "Actions for Plum", "Mark as unread");
  await expect(row(page, "Plum").getByRole("img", { name: "Unread" })).toBeVisible();

  await chooseFromMenu(page, "Actions for Pear", "Snooze");
  await expectAccessible(page, "Snooze");
  await button(page, "Snooze").click();
  await expect(button(page, "1 snoozed")).toBeVisible();
  await expect(row(page, "Pear")).toBeHidden();
  await bridge.turn(pear, "say ripe");
  await expect(row(page, "Pear")).toBeVisible();

  await chooseFromMenu(page, "Actions for Quince", "Select");
  await row(page, "Pear")
    .getByRole("link")
    .click({ modifiers: ["Shift"] });
  await expect(sidebar(page)).toContainText("3 selected");
  await expectAccessible(page, "Selection");
  await button(sidebar(page), "Archive").click();
  await expect(rows(page)).toHaveText([/Apple/]);
  await button(page, "Undo").click();
  await expect(rows(page)).toHaveCount(4);
});

test("no row moves under the pointer, and a request is answered without opening its thread", async ({
  page,
  bridge,
}) => {
  const [apple] = await threads(bridge, "Apple", "Pear");
  await pair(page, bridge, "/settings");
  await row(page, "Pear").hover();
  const before = await row(page, "Pear").boundingBox();
  await bridge.send(apple, "run make pie");
  await expect(row(page, "Apple")).toContainText("Needs approval");
  expect(await row(page, "Pear").boundingBox()).toEqual(before);

  await page.getByRole("main").hover();
  await button(page, "Answer Apple").click();
  await expect(approval(page)).toContainText("make pie");
  await expectAccessible(page, "Answer");
  await button(page, "Allow").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(page).toHaveURL(/settings/);
  await expect.poll(async () => (await bridge.items(apple)).at(-1).text).toBe("Done.");
});

test("a push is sent only of a thread that no window is looking at, and the worker shows it", async ({
  page,
  context,
  bridge,
}) => {
  const privateKey = createECDH("prime256v1");
  const keys = { p256dh: privateKey.generateKeys("base64url"), auth: randomBytes(16).toString("base64url") };
  const pushed = [];
  const service = createServer(async (request, response) => {
    const text = decrypt(await buffer(request), { version: "aes128gcm", privateKey, authSecret: keys.auth });
    pushed.push(JSON.parse(text));
    response.writeHead(201).end();
  });
  await once(service.listen(0, "127.0.0.1").unref(), "listening");
  // A real subscription would be made with the browser maker's service.
  await context.addInitScript(
    (made) => {
      const subscription = {
        ...made,
        toJSON: () => made,
        unsubscribe: async () => localStorage.removeItem("on"),
      };
      PushManager.prototype.subscribe = async () => localStorage.setItem("on", "1") ?? subscription;
      PushManager.prototype.getSubscription = async () => (localStorage.getItem("on") ? subscription : null);
    },
    { endpoint: `http://127.0.0.1:${service.address().port}/device`, keys },
  );
  await context.grantPermissions(["notifications"]);
  const [apple, pear] = await threads(bridge, "Apple", "Pear");
  await pair(page, bridge, "/settings/notifications");
  const toggle = page.getByRole("switch", { name: "Push to this device" });
  await toggle.click();
  await expect(toggle).toBeChecked();
  await expectAccessible(page, "Push");

  await bridge.turn(apple, "say unseen");
  await expect.poll(() => pushed).toEqual([{ threadId: apple.id, title: "Apple", body: "Finished" }]);
  await row(page, "Apple").getByRole("link").click();
  await expect(page.getByText("unseen", { exact: true })).toBeVisible();
  await bridge.turn(apple, "say seen");
  await bridge.send(pear, "run make pie");
  await expect
    .poll(() => pushed.slice(1))
    .toEqual([{ threadId: pear.id, title: "Pear", body: "Needs approval" }]);

  const session = await context.newCDPSession(page);
  const updated = once(session, "ServiceWorker.workerRegistrationUpdated");
  await session.send("ServiceWorker.enable");
  const [{ registrations }] = await updated;
  const { registrationId, scopeURL } = registrations.find((each) => each.scopeURL.includes("/push/"));
  const data = JSON.stringify(pushed[0]);
  await session.send("ServiceWorker.deliverPushMessage", { origin: bridge.url, registrationId, data });
  const shown = () =>
    page.evaluate(async (scope) => {
      const notifications = await (await navigator.serviceWorker.getRegistration(scope)).getNotifications();
      return notifications.map(({ title, data }) => [title, data.url]);
    }, scopeURL);
  await expect.poll(shown).toEqual([["Apple", `${bridge.url}/threads/${apple.id}`]]);
});
