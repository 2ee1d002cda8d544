import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { expect, openThread, pair, region } from "../support/playwright.ts";
import { test } from "./baselines.ts";
import { fillTranscript } from "./large.ts";
import { addUntil, clickUntilShown, forgetTranscripts, typeInTtyd } from "./page-clock.ts";
import { compare, interleave } from "./report.ts";

const FRAME_MS = 1000 / 60;

/** Adds a round trip to all that passes, and one more to each new connection, as TCP's handshake does. */
async function behindDelay(url, roundTripMs) {
  const server = createServer({ noDelay: true }, async (client) => {
    client.on("error", () => {});
    await delay(roundTripMs);
    const far = connect({ port: new URL(url).port, host: "127.0.0.1", noDelay: true }).on("error", () => {});
    for (const [from, to] of [
      [client, far],
      [far, client],
    ])
      from
        .on("data", (chunk) => setTimeout(() => to.write(chunk), roundTripMs / 2))
        .on("close", () => setTimeout(() => to.end(), roundTripMs / 2));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

test("a later load, far away", async ({ playwright, launchOptions, bridge, ttyd }) => {
  const thread = await bridge.newThread(await bridge.addProject(), "say Hello again");
  await bridge.settled(thread);
  const [ours, theirs] = [await behindDelay(bridge.url, 100), await behindDelay(ttyd, 100)];
  // A profile on the disk, as a user has, keeps the compiled code too.
  const context = await playwright.chromium.launchPersistentContext(
    `${bridge.folder}/profile`,
    launchOptions,
  );
  const first = await context.newPage();
  await first.goto(bridge.pairingUrl.replace(`${bridge.url}/`, `${ours}/threads/${thread.id}`));
  await expect(region(first, "timeline")).toContainText("Hello again");
  await delay(3000);
  await first.close();
  const load = (url, script) => async () => {
    const page = await context.newPage();
    await page.addInitScript(`(${addUntil})(); globalThis.result = (${script})();`);
    await page.goto(url, { waitUntil: "commit" });
    const ms = await page.evaluate(() => globalThis.result);
    await delay(700);
    await page.close();
    return ms;
  };
  const usable = () =>
    until(
      () =>
        document.querySelector("textarea[aria-label=Message]") && document.querySelector("[data-item=agent]"),
    );
  const times = await interleave(11, [
    load(`${ours}/threads/${thread.id}`, usable),
    load(theirs, typeInTtyd),
  ]);
  await context.close();
  compare("A later load with 100 ms of round trip, against ttyd", "ms", ...times, { times: 0.5 });
});

test("switching to a recent thread", async ({ page, bridge }) => {
  const project = await bridge.addProject();
  for (const title of ["One.", "Two."]) {
    const thread = await bridge.newThread(project, undefined, { title });
    for (let turn = 1; turn <= 10; turn++)
      await bridge.turn(thread, `say Answer ${turn} of ${title} **Some** more \`text\`.`);
  }
  await page.addInitScript(addUntil);
  await pair(page, bridge);
  const open = (title) => () => delay(300).then(() => clickUntilShown(page, title, `Answer 10 of ${title}`));
  const emptyClick = () =>
    page.evaluate(() => {
      const start = performance.now();
      document.body.click();
      return new Promise((resolve) =>
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start))),
      );
    });
  const [one, two, empty] = await interleave(15, [
    open("One."),
    open("Two."),
    () => delay(300).then(emptyClick),
  ]);
  compare("Switching to a recent thread, against an empty click", "ms", (one + two) / 2, empty, {
    over: 2 * FRAME_MS,
  });
});

test("a thread of a million items", async ({ page, bridge }) => {
  const project = await bridge.addProject();
  const sizes = [1_000_000, 100];
  for (const size of sizes) {
    const thread = await bridge.newThread(project, "say Hello", { title: `Of ${size}.` });
    await fillTranscript(bridge, await bridge.settled(thread), size);
  }
  await page.addInitScript(addUntil);
  await pair(page, bridge);
  const open = (size) => async () => {
    // So that the page remembers neither.
    await page.getByRole("link", { name: "Usage" }).click();
    await forgetTranscripts(page);
    return clickUntilShown(page, `Of ${size}.`, `Message ${size} of`);
  };
  compare(
    "Opening a thread of a million items, against 100",
    "ms",
    ...(await interleave(11, sizes.map(open))),
    { times: 1.5 },
  );
});

test("a message of many chunks", async ({ page, bridge }) => {
  const project = await bridge.addProject();
  await pair(page, bridge);
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const worked = async () =>
    (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value *
    1000;
  const watch = (chunks) => async (round) => {
    const thread = await bridge.newThread(project, "say Ready", { title: `Of ${chunks}, ${round}.` });
    await page.getByRole("link", { name: thread.title }).first().click();
    // No row is added while the pointer rests on the list.
    await page.mouse.move(700, 400);
    await expect(region(page, "timeline")).toContainText("Ready");
    await bridge.settled(thread);
    const before = await worked();
    await bridge.turn(thread, `count ${round ? chunks : 1000}`);
    await expect(page.getByText("Working…")).toBeHidden({ timeout: 120_000 });
    return (await worked()) - before;
  };
  const times = await interleave(1, [watch(100_000), watch(10_000)]);
  compare("The tab's work for a message of 100,000 chunks, against 10,000", "ms", ...times, { times: 12 });
});

test("a message of 20 MB", async ({ page, bridge }) => {
  const thread = await bridge.newThread(await bridge.addProject(), "say Hello", { title: "Long" });
  await fillTranscript(bridge, await bridge.settled(thread), 1, "\n\nSome **more** words.".repeat(900_000));
  await pair(page, bridge);
  const longest = await page.evaluateHandle(() => {
    const tasks = [0];
    new PerformanceObserver((list) =>
      tasks.push(...list.getEntries().map(({ duration }) => duration)),
    ).observe({ type: "longtask" });
    return tasks;
  });
  await page.getByRole("link", { name: "Long" }).first().click();
  await expect(region(page, "timeline")).toContainText("Message 1 of 1.");
  await delay(2000);
  console.log(`Longest task while a message of 20 MB opens: ${Math.max(...(await longest.jsonValue()))} ms`);
});

test("a thread that is busy and silent", async ({ browser, page, bridge }) => {
  const devTools = await browser.newBrowserCDPSession();
  const seconds = async () =>
    (await devTools.send("SystemInfo.getProcessInfo")).processInfo.reduce(
      (sum, { cpuTime }) => sum + cpuTime,
      0,
    );
  const thread = await openThread(page, bridge, "say Hello");
  for (const state of ["idle", "busy and silent"]) {
    if (state !== "idle") await bridge.send(thread, "wait");
    await delay(11_000);
    const before = await seconds();
    await delay(12_000);
    console.log(
      `The browser, on a thread that is ${state}: ${(((await seconds()) - before) / 0.12).toFixed(1)}% of a core`,
    );
  }
});
