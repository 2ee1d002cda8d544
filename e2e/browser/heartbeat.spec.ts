import { button, items, offlineBanner } from "../support/page.ts";
import { expect, openThread, send, test } from "../support/playwright.ts";

/** The page's clock moves only when the test moves it, so these seconds are counted and not waited for. */
async function openWithStoppedClock(page, bridge) {
  await page.clock.install();
  await openThread(page, bridge, "say first");
  await expect(items(page, "agent")).toHaveText(["first"]);
  await page.clock.pauseAt(Date.now() + 60_000);
}

async function whileSuspended(bridge, work) {
  bridge.child.kill("SIGSTOP");
  await work().finally(() => bridge.child.kill("SIGCONT"));
}

for (const seconds of [10, 40]) {
  test(`a bridge that is suspended for ${seconds} seconds is shown as away, and then as back`, async ({
    page,
    bridge,
  }) => {
    let heard = 0;
    page.on("websocket", (socket) => socket.on("framereceived", () => heard++));
    await openWithStoppedClock(page, bridge);
    await whileSuspended(bridge, async () => {
      // The seconds count from its last word, which may still be on its way.
      let before = 0;
      while (before !== heard) {
        before = heard;
        await page.clock.runFor(seconds * 1000);
      }
      await expect(offlineBanner(page)).toBeVisible();
      await send(page, "say second");
      await expect(button(page, "Edit")).toBeVisible();
    });
    await page.clock.resume();
    await expect(items(page, "agent")).toHaveText(["first", "second"]);
    await expect(offlineBanner(page)).toBeHidden();
  });
}

test("a tab that sleeps while it waits for an answer does not take the bridge for away", async ({
  page,
  bridge,
}) => {
  const sockets = [];
  page.on("websocket", (socket) => sockets.push(socket));
  await openWithStoppedClock(page, bridge);
  await whileSuspended(bridge, async () => {
    await page.clock.runFor(3000);
    await page.clock.fastForward("01:00:00");
    await expect(offlineBanner(page)).toBeHidden();
  });
  await page.clock.resume();
  await send(page, "say second");
  await expect(items(page, "agent")).toHaveText(["first", "second"]);
  expect(sockets).toHaveLength(1);
});
