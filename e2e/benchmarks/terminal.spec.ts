import { execFileSync } from "node:child_process";
import { button } from "../support/page.ts";
import { openThread, test } from "../support/playwright.ts";
import { drawer, enter, keyboard, panel, ready, screen } from "../support/terminal-page.ts";
import { keeperPid, terminalFor } from "../support/terminals.ts";
import { report } from "./report.ts";

const megabytes = (pid) =>
  Math.round(Number(execFileSync("ps", ["-o", "rss=", "-p", `${pid}`], { encoding: "utf8" })) / 1024);

/** The time from a key to the moment the rows match, by the page's clock. */
async function timeKey(area, key, pattern) {
  await keyboard(area).focus();
  const watch = await screen(area).evaluateHandle((rows, source) => {
    let pressed = 0;
    addEventListener("keydown", ({ timeStamp }) => (pressed = timeStamp), { capture: true });
    const drawn = new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (!new RegExp(source).test(rows.textContent.trim())) return;
        observer.disconnect();
        resolve(performance.now() - pressed);
      });
      observer.observe(rows, { childList: true, subtree: true });
    });
    return { drawn };
  }, pattern);
  await area.page().keyboard.press(key);
  return watch.evaluate(({ drawn }) => drawn);
}

async function timeEchoes(area, letter) {
  const times = [];
  for (let count = 1; count <= 20; count++) times.push(await timeKey(area, letter, `${letter}{${count}}$`));
  await area.page().keyboard.press("Control+U");
  return times;
}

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
