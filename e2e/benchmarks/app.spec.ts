import { randomUUID } from "node:crypto";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { TestBridge } from "../support/bridge.ts";
import { composer, expect, openThread, pair } from "../support/playwright.ts";
import { inFrame, openPanel } from "../support/web-halves.ts";
import { startBareServer, test } from "./baselines.ts";
import {
  addUntil,
  clickUntilShown,
  coldLoad,
  forgetTranscripts,
  sendInTrestle,
  typeInTtyd,
} from "./page-clock.ts";
import { compare, interleave, median } from "./report.ts";

test("a cold load", async ({ browser, page, bridge, ttyd }) => {
  const thread = await openThread(page, bridge, "say Hello");
  await bridge.settled(thread);
  const storage = await page.context().storageState({ indexedDB: true });
  await page.close();
  const sizes = [];
  const ours = async () => {
    const { ms, bytes } = await coldLoad(
      browser,
      storage,
      `${bridge.url}/threads/${thread.id}`,
      sendInTrestle,
      "wait",
    );
    await expect.poll(async () => (await bridge.items(thread)).at(-1).text).toBe("Waiting.");
    await bridge.api.conversation.interrupt.mutate({ threadId: thread.id });
    sizes.push(bytes / 1000);
    return ms;
  };
  const times = await interleave(11, [ours, () => coldLoad(browser, undefined, ttyd, typeInTtyd)]);
  compare("JS and CSS until a thread's composer is usable", "KB", median(sizes), null, { most: 150 });
  compare("Cold page load to usable, against ttyd", "ms", ...times, { times: 1 });
});

test("a plugin's call", async ({ page, context, bridge }) => {
  await openPanel(
    page,
    bridge,
    "globalThis.echo = (text) => api.rpc.invoke('echo', text); panel(() => null);",
    {
      server: `method("echo", (text) => text);`,
    },
  );
  const bare = await startBareServer(bridge.env);
  const barePage = await context.newPage();
  await barePage.goto(`http://127.0.0.1:${bare.port}`);
  await barePage.evaluate(async () => {
    const socket = new WebSocket(location.origin.replace("http", "ws"));
    await new Promise((resolve) => socket.addEventListener("open", resolve));
    globalThis.echo = (text) =>
      new Promise((resolve) => {
        socket.onmessage = resolve;
        socket.send(text);
      });
  });
  const timeEchoes = async () => {
    const times = [];
    for (let count = 0; count < 100; count++) {
      const start = performance.now();
      await globalThis.echo("Hello");
      times.push(performance.now() - start);
    }
    return times;
  };
  const times = await interleave(5, [
    () => inFrame(page, "demo", timeEchoes),
    () => barePage.evaluate(timeEchoes),
  ]);
  await bare.stop();
  compare("Plugin call from frame to worker and back", "ms", ...times, { over: 5 });
});

test("a long thread", async ({ page, bridge }) => {
  const project = await bridge.addProject();
  const sizes = [10_000, 100];
  for (const size of sizes)
    await bridge.settled(await bridge.newThread(project, `many ${size}`, { title: `Of ${size}.` }));
  await page.addInitScript(addUntil);
  await pair(page, bridge);
  const open = (size) => async () => {
    await page.getByRole("link", { name: "Usage" }).click();
    await forgetTranscripts(page);
    return clickUntilShown(page, `Of ${size}.`, `Message ${size}`);
  };
  compare(
    "Opening a thread of 10,000 messages, against 100",
    "ms",
    ...(await interleave(15, sizes.map(open))),
    { times: 1.5 },
  );
});

/** Copies a thread's row, since two thousand real starts would mean two thousand agents. */
async function startWithThreads(total) {
  const bridge = await new TestBridge().start();
  await bridge.settled(await bridge.newThread(await bridge.addProject(), "say Hello", { worktree: false }));
  await bridge.stop();
  const database = new Sqlite(join(bridge.home, "trestle.db"));
  const row = database.prepare("SELECT * FROM threads").get();
  const insert = database.prepare(
    `INSERT INTO threads VALUES (${Object.keys(row).map((column) => `:${column}`)})`,
  );
  for (let number = 2; number <= total; number++)
    insert.run({
      ...row,
      id: randomUUID(),
      title: `Thread ${number}`,
      unread: 0,
      created_at: row.created_at + number,
      updated_at: row.updated_at + number,
    });
  database.close();
  return bridge.start();
}

test("a long sidebar", async ({ browser }) => {
  const bridges = [];
  const loads = [];
  for (const total of [2000, 200]) {
    const bridge = await startWithThreads(total);
    bridges.push(bridge);
    const page = await browser.newPage();
    await pair(page, bridge);
    await expect(page.getByText(`Thread ${total}`, { exact: true }).first()).toBeVisible();
    const storage = await page.context().storageState({ indexedDB: true });
    await page.close();
    const shown = (title) =>
      until(() => {
        const text = document.querySelector("[data-t3-region=sidebar]")?.textContent;
        return text?.includes(title) && text.includes("Connected");
      });
    loads.push(() => coldLoad(browser, storage, bridge.url, shown, `Thread ${total}`));
  }
  compare("Loading a sidebar of 2,000 threads, against 200", "ms", ...(await interleave(11, loads)), {
    times: 1.5,
  });
  for (const bridge of bridges) await bridge.dispose();
});

test("typing while twenty threads stream", async ({ page, bridge }) => {
  const project = await bridge.addProject();
  const threads = [];
  for (let count = 0; count < 20; count++) threads.push(await bridge.newThread(project, "say Ready"));
  for (const thread of threads) await bridge.settled(thread);
  await pair(page, bridge, `/threads/${threads[0].id}`);
  for (const thread of threads) await bridge.send(thread, "count 100000 20");
  for (const thread of threads)
    await expect.poll(async () => (await bridge.items(thread)).at(-1).text).toMatch(/^1 2 3/);
  await composer(page).focus();

  // The Long Tasks API sees nothing under 50 ms, so the trace gives the longest task of any length.
  await page
    .context()
    .browser()
    .startTracing(page, { categories: ["disabled-by-default-devtools.timeline"] });
  const text = "The quick brown fox jumps over the lazy dog. ".repeat(5);
  await page.keyboard.type(text, { delay: 60 });
  const { traceEvents } = JSON.parse(await page.context().browser().stopTracing());
  await expect(composer(page)).toHaveValue(text);
  const mainThreads = traceEvents.filter(({ args }) => args?.name === "CrRendererMain").map(({ tid }) => tid);
  const tasks = traceEvents.filter(
    ({ name, tid, dur }) => name === "RunTask" && dur && mainThreads.includes(tid),
  );
  expect(tasks.length).toBeGreaterThan(text.length);
  const longest = tasks.reduce((most, { dur }) => Math.max(most, dur), 0) / 1000;
  compare("Longest task, typing while 20 threads stream", "ms", longest, null, { most: 50 });
});
