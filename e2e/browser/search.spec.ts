import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { items } from "../support/page.ts";
import { expect, openThread, test } from "../support/playwright.ts";

/** 300 lines that all say "error", of which one, far down, says more. */
const long = (needle) =>
  Array.from({ length: 300 }, (_, at) => (at === 200 ? `an error ${needle}` : `error in line ${at}`)).join(
    "\n",
  );

/** The marked words and what follows them, if they can be seen: not scrolled away, in any box, nor covered. */
const seenMark = (page) =>
  page.evaluate(() => {
    const [range] = CSS.highlights.get("search-hit") ?? [];
    if (!range) return null;
    const { x, y, width, height } = range.getBoundingClientRect();
    const seen = document.caretPositionFromPoint(x + width / 2, y + height / 2);
    const inside =
      document.elementFromPoint(x + width / 2, y + height / 2) === range.startContainer.parentElement;
    if (!inside || !range.isPointInRange(seen.offsetNode, seen.offset)) return null;
    return range.startContainer.data.slice(range.startOffset).split("\n")[0];
  });

async function search(page, query, nth = 0) {
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("dialog").getByRole("combobox").fill(query);
  await page
    .getByRole("option", { name: query.match(/\w+/g).at(-1) })
    .nth(nth)
    .click();
}

test("a hit is scrolled to, deep in a long reply, a folded message or folded output", async ({
  page,
  bridge,
}) => {
  const thread = await openThread(page, bridge, "say hello");
  await bridge.settled(thread);
  writeFileSync(join(thread.cwd, "log"), long("okapi"));
  await bridge.turn(thread, "read log");
  await bridge.turn(thread, `say ${long("zebra")}`);
  await bridge.turn(thread, "many 150");

  await search(page, '"error okapi"');
  await expect.poll(() => seenMark(page)).toBe("error okapi");
  await items(page, "tool").getByRole("button").click();
  await search(page, "error okapi");
  await expect.poll(() => seenMark(page)).toBe("okapi");

  const found = [];
  for (const nth of [0, 1]) {
    await search(page, "zebra", nth);
    await expect(page.locator("[data-item][aria-current]")).not.toHaveAttribute(
      "data-item",
      found.at(-1) ?? "tool",
    );
    await expect.poll(() => seenMark(page)).toBe("zebra");
    found.push(await page.locator("[data-item][aria-current]").getAttribute("data-item"));
  }
  expect(found.sort()).toEqual(["agent", "user"]);
});

test("a hit far along a line of code is scrolled to, and stays marked as the code is coloured", async ({
  page,
  bridge,
}) => {
  const thread = await bridge.newThread(await bridge.addProject("other"));
  await bridge.turn(thread, `say \`\`\`js\nconst all = [${"1, ".repeat(200)}"zebra"];\n\`\`\``);
  await openThread(page, bridge);
  await search(page, "zebra");
  await expect(page.locator(".hljs-string")).toBeVisible();
  await expect(items(page, "agent")).toHaveAttribute("aria-current");
  await expect.poll(() => seenMark(page)).toBe('zebra"');
});
