import { execFileSync } from "node:child_process";
import { button } from "../support/page.ts";
import { openThread, test } from "../support/playwright.ts";
import { drawer, enter, panel, ready } from "../support/terminal-page.ts";
import { keeperPid, terminalFor } from "../support/terminals.ts";
import { timeEchoes, timeKey } from "./keys.ts";
import { report } from "./report.ts";

const megabytes = (pid) =>
  Math.round(Number(execFileSync("ps", ["-o", "rss=", "-p", `${pid}`], { encoding: "utf8" })) / 1024);

test("a flood of yes, with one window watching and one stuck", async ({ page, bridge }) => {
  test.setTimeout(300_000);
  const thread = await openThread(page, bridge);
  await button(page, "Toggle terminal").click();
  await ready(drawer(page));
  const { target } = await terminalFor(bridge, thread, "shell");
  bridge.api.terminals.follow.subscribe(target, {});
  await page.getByRole("tab", { name: "Terminal", exact: true }).click();
  await button(panel(page), "New terminal").click();
  await ready(panel(page));
  const keeper = await keeperPid(bridge);
  const memory = (when) =>
    console.log(`${when}: keeper ${megabytes(keeper)} MiB, bridge ${megabytes(bridge.child.pid)} MiB`);

  memory("at rest");
  report("echo at rest", await timeEchoes(panel(page), "a"));
  await enter(drawer(page), "yes");
  for (const seconds of [20, 40, 60]) {
    await page.waitForTimeout(20_000);
    memory(`after ${seconds} s`);
  }
  report("echo beside the flood", await timeEchoes(panel(page), "b"));
  const interrupts = [];
  for (let round = 0; round < 10; round++) {
    interrupts.push(await timeKey(drawer(page), "Control+C", "[$#]$"));
    await enter(drawer(page), "yes");
    await page.waitForTimeout(1000);
  }
  report("Ctrl+C to the prompt", interrupts);
});
