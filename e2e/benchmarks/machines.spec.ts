import { setTimeout as delay } from "node:timers/promises";
import { TestBridge } from "../support/bridge.ts";
import { expect, pair, region } from "../support/playwright.ts";
import { TestMachine } from "../support/ssh.ts";
import { test } from "./baselines.ts";
import { addUntil, clickUntilShown, coldLoad, sendInTrestle } from "./page-clock.ts";
import { compare, interleave } from "./report.ts";

async function addThreads(bridge, titles) {
  const project = await bridge.addProject();
  const threads = [];
  for (const title of titles)
    threads.push(await bridge.settled(await bridge.newThread(project, `say In ${title}`, { title })));
  return threads;
}

test("twenty environments, five of them down", async ({ browser, bridge }) => {
  const alone = await new TestBridge().start();
  const machines = Array.from({ length: 19 }, (_, index) => new TestMachine(`box-${index + 1}`));
  try {
    for (const machine of machines) {
      await (await machine.boot(bridge)).addTo(bridge);
      await addThreads(machine, [`Work on ${machine.name}`]);
    }
    const windows = [];
    for (const main of [bridge, alone]) {
      const [thread] = await addThreads(main, ["One.", "Two."]);
      const page = await browser.newPage();
      await page.addInitScript(addUntil);
      await pair(page, main);
      windows.push({ main, page, thread });
    }
    await expect(region(windows[0].page, "sidebar")).toContainText("20 of 20 connected");
    await delay(2000);
    for (const machine of machines.slice(-5)) machine.cut();
    await expect(region(windows[0].page, "sidebar")).toContainText("15 of 20 connected");

    const switches = windows.map(({ page }) => async () => {
      await page.bringToFront();
      const times = [];
      for (const title of ["One.", "Two."])
        times.push(await delay(300).then(() => clickUntilShown(page, title, `In ${title}`)));
      return times;
    });
    compare(
      "Switching threads with 20 environments, 5 of them down, against one",
      "ms",
      ...(await interleave(9, switches)),
      { times: 1.25 },
    );

    const loads = [];
    for (const { main, page, thread } of windows) {
      const storage = await page.context().storageState({ indexedDB: true });
      await page.close();
      loads.push(async () => {
        const { ms } = await coldLoad(
          browser,
          storage,
          `${main.url}/threads/${thread.id}`,
          sendInTrestle,
          "wait",
        );
        await expect.poll(async () => (await main.items(thread)).at(-1).text).toBe("Waiting.");
        await main.api.conversation.interrupt.mutate({ threadId: thread.id });
        return ms;
      });
    }
    compare("Cold load with those 20, against one", "ms", ...(await interleave(9, loads)), { times: 1.25 });
  } finally {
    await bridge.stop();
    for (const each of [alone, ...machines]) await each.dispose();
  }
});
