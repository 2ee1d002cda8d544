import { button } from "../support/page.ts";
import { expect, openThread } from "../support/playwright.ts";
import { drawer, enter, ready, rows, screen } from "../support/terminal-page.ts";
import { fileText } from "../support/terminals.ts";
import { test } from "./baselines.ts";
import { timeEchoes, timeKey } from "./keys.ts";
import { compare, interleave } from "./report.ts";

const LAST = 2_000_000;
const SCROLLBACK = 5000;

async function timeSeq(area) {
  await area.locator(".xterm-helper-textarea").focus();
  await area.page().keyboard.type("clear\n");
  await expect(screen(area)).toHaveText(/^\s*[$#]\s*$/);
  await area.page().keyboard.type(`seq 1 ${LAST}`);
  return timeKey(area, "Enter", `${LAST - 1}\\s*${LAST}\\s*[$#]$`);
}

/** Pages up to the top, and checks that every line on the way is the one before. */
async function expectScrollback(area) {
  const numbers = async () => (await rows(area)).filter((row) => /^\d+$/.test(row)).map(Number);
  const top = LAST - SCROLLBACK - (await rows(area)).length + 2;
  for (let shown = await numbers(); shown[0] > top; shown = await numbers()) {
    expect(shown).toEqual(shown.map((_, index) => shown[0] + index));
    await expect(async () => {
      await area.page().keyboard.press("Shift+PageUp");
      await expect
        .poll(async () => (await numbers())[0], { intervals: [10], timeout: 1000 })
        .toBeLessThan(shown[0]);
    }).toPass({ timeout: 10_000 });
  }
  expect((await numbers())[0]).toBe(top);
}

test("a terminal, against ttyd", async ({ page, context, bridge, ttyd }) => {
  const thread = await openThread(page, bridge);
  await button(page, "Toggle terminal").click();
  const ours = drawer(page);
  await ready(ours);
  await enter(ours, "sleep 1; stty size > size");
  await expect.poll(() => fileText(`${thread.cwd}/size`)).toMatch(/\d+ \d+/);
  const size = fileText(`${thread.cwd}/size`).split(" ").map(Number);
  console.log(`${size[1]} columns, ${size[0]} rows`);

  const other = await context.newPage();
  await other.goto(ttyd);
  const theirs = other.locator("body");
  await expect(screen(theirs)).toContainText(/[$#]/);
  await other.evaluate(([height, width]) => globalThis.term.resize(width, height), size);

  const inTurn = (time) =>
    [ours, theirs].map(
      (area) => (round) =>
        area
          .page()
          .bringToFront()
          .then(() => time(area, "abcdefg"[round])),
    );
  compare("Key to echo, against ttyd", "ms", ...(await interleave(5, inTurn(timeEchoes))), { times: 1.3 });
  compare("`seq 1 2000000` on screen, against ttyd", "ms", ...(await interleave(5, inTurn(timeSeq))), {
    times: 0.7,
  });
  await page.bringToFront();
  await expectScrollback(ours);
});
