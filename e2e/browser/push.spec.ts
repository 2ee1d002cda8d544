import { createECDH, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { decrypt } from "http_ece";
import { WHOLE_BROWSER } from "../playwright.config.ts";
import { expectAccessible } from "../support/axe.ts";
import { expect, pair, test } from "../support/playwright.ts";
import { row, threads } from "../support/sidebar.ts";

test.use(WHOLE_BROWSER);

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
  const steps = [];
  session.on("BackgroundService.backgroundServiceEventReceived", ({ backgroundServiceEvent }) =>
    steps.push(backgroundServiceEvent.eventName),
  );
  await session.send("BackgroundService.startObserving", { service: "pushMessaging" });
  await session.send("BackgroundService.setRecording", { service: "pushMessaging", shouldRecord: true });
  await session.send("ServiceWorker.deliverPushMessage", { origin: bridge.url, registrationId, data });
  // Chromium drops a notification that is listed while it is still on its way to the screen.
  await expect.poll(() => steps).toContain("Push event completed");
  const shown = () =>
    page.evaluate(async (scope) => {
      const notifications = await (await navigator.serviceWorker.getRegistration(scope)).getNotifications();
      return notifications.map(({ title, data }) => [title, data.url]);
    }, scopeURL);
  await expect.poll(shown).toEqual([["Apple", `${bridge.url}/threads/${apple.id}`]]);
});
