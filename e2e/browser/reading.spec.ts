import { existsSync } from "node:fs";
import { join } from "node:path";
import { expectAccessible } from "../support/axe.ts";
import { message } from "../support/bridge.ts";
import { button, items } from "../support/page.ts";
import { composer, expect, openThread, pair, pick, region, send, test } from "../support/playwright.ts";

const FOLD = "Read 40 files, searched 12 times, ran 3 commands, edited 4 files";
const footer = (page, turn) => page.locator(`[data-turn="${turn}"]`);
const panel = (page) => region(page, "right-panel");
const overflows = (locator) => locator.evaluate((box) => box.scrollWidth > box.clientWidth);

test("a turn of sixty calls reads as its question, one line, its failure, its answer and a footer", async ({
  page,
  bridge,
}) => {
  const thread = await openThread(page, bridge, undefined, { title: "Fix the retry loop" });
  await send(page, "work out why the retry loop drops requests, and fix it");
  await expect(button(page, FOLD)).toBeVisible();
  await expect(items(page, "user")).toBeInViewport();
  await expect(items(page, "tool")).toHaveText([/npm run typecheck/]);
  await expect(items(page, "agent")).toHaveText([/The retry loop no longer drops/]);
  await expect(footer(page, 1)).toContainText(/\$0\.42 · 4 files.*\+8/);
  await expect(page.getByRole("tab", { name: "Changes" })).toHaveAttribute("aria-selected", "true");
  expect((await panel(page).boundingBox()).width).toBeGreaterThan(440);
  await expectAccessible(page, "Long turn");

  await button(page, FOLD).click();
  await expect(items(page, "tool")).toHaveCount(60);
  await items(page, "tool").getByRole("button", { name: "npm test" }).click();
  const verdict = page.getByText("160 passed", { exact: true });
  await items(page, "tool").last().scrollIntoViewIfNeeded();
  await expect(verdict).toBeInViewport();
  const colourOf = (locator) => locator.evaluate((element) => getComputedStyle(element).color);
  expect(await colourOf(verdict)).not.toBe(await colourOf(verdict.locator("..")));
  await expectAccessible(page, "Long turn unfolded");
  await button(page, FOLD).click();
  await expect(button(page, "Latest")).toBeHidden();

  await button(page, "src/queue-1.ts:2").click();
  await expect(page.getByRole("tab", { name: "Files" })).toHaveAttribute("aria-selected", "true");
  await expect(panel(page)).toContainText("export const deadline");

  await button(page, "Review turn 1").click();
  await expect(page.getByRole("button", { name: /^Show: Turn 1/ })).toBeVisible();
  await button(footer(page, 1), "Undo turn 1").click();
  await button(page.getByRole("dialog"), "Undo").click();
  await expect(footer(page, 1)).toContainText("undone");
  expect(existsSync(join(thread.cwd, "src/queue-1.ts"))).toBe(false);
  await button(footer(page, 1), "Redo turn 1").click();
  await expect(footer(page, 1)).not.toContainText("undone");
  expect(existsSync(join(thread.cwd, "src/queue-1.ts"))).toBe(true);
});

test("a request is not folded away, though it was allowed", async ({ page, bridge }) => {
  await openThread(page, bridge, "ask-and-work make pie");
  await button(page, "Allow").click();
  await expect(button(page, FOLD)).toBeVisible();
  await expect(items(page, "tool")).toHaveText([/Run a command|make pie/, /npm run typecheck/]);
});

test("a guest sees the same timeline, and none of its controls", async ({ page, bridge }) => {
  const thread = await bridge.newThread(await bridge.addProject(), "work", { title: "Shown" });
  await bridge.settled(thread);
  await pair(page, bridge, `/threads/${thread.id}`, { role: "guest" });
  await expect(button(page, FOLD)).toBeVisible();
  await expect(button(page, "Review turn 1")).toBeVisible();
  await button(page, "Actions for turn 1").click();
  await expect(page.getByRole("menuitem")).toHaveText(["Copy the answer"]);
  await page.keyboard.press("Escape");
  await expect(
    page.getByRole("button", { name: /Undo|Edit and run|Save as a prompt|for Shown/ }),
  ).toHaveCount(0);
  await page.keyboard.press("ControlOrMeta+f");
  await page.getByRole("textbox", { name: "Find in this thread" }).fill("backoff");
  await expect(page.getByText("1 of 1")).toBeVisible();
});

test("a message shows its time and is copied", async ({ page, context, bridge }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await openThread(page, bridge, "say **Plums**");
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
  const actions = items(page, "user").locator("time").locator("..");
  await expect(actions).toHaveCSS("opacity", "0");
  await items(page, "user").hover();
  await expect(actions).toHaveCSS("opacity", "1");
  await button(items(page, "user"), "Copy message").click();
  await expect.poll(clipboard).toBe("say **Plums**");
  await button(page, "Actions for turn 1").click();
  await page.getByRole("menuitem", { name: "Copy the answer" }).click();
  await expect.poll(clipboard).toBe("**Plums**");
});

test("diagrams, formulas and alerts are drawn, load only then, and reach nothing", async ({
  page,
  bridge,
}) => {
  const requests = [];
  page.context().on("request", (request) => requests.push(request.url()));
  await openThread(page, bridge, "say It costs $5 and then $10.");
  await expect(items(page, "agent")).toHaveText("It costs $5 and then $10.");
  expect(requests.filter((url) => /diagram|katex|formula-(?!syntax)/i.test(url))).toEqual([]);

  const answer = [
    "> [!WARNING]\n> Mind the *gap*.",
    "The sum is $\\sum_{i=1}^n i$, or",
    "$$\\frac{n(n+1)}{2}$$",
    "$\\href{javascript:alert(1)}{x}$",
    '```mermaid\nflowchart LR\n  A[Queue] --> B{Retry?}\n  B -->|yes| A\n  B -->|no| C["<img src=/leak onerror=alert(1)>Done"]\n```',
    "```mermaid\nnot a diagram\n```",
  ];
  await send(page, `say ${answer.join("\n\n")}`);
  const drawn = items(page, "agent").last();
  await expect(drawn.locator("[data-alert=warning] em")).toHaveText("gap");
  await expect(drawn.locator(".katex-display")).toBeVisible();
  const diagram = drawn.getByRole("img", { name: "Diagram" });
  await expect.poll(() => diagram.evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
  await expect(drawn).toContainText("This diagram could not be drawn. No diagram type detected");
  await expect(drawn.locator("a")).toHaveCount(0);
  await expectAccessible(page, "Drawn");
  await button(page, "Show its source").click();
  await expect(drawn).toContainText("flowchart LR");
  expect(requests.filter((url) => url.includes("/leak"))).toEqual([]);
});

test("a path opens its file with or without a line, and a wide table fits a phone", async ({
  page,
  bridge,
}) => {
  const cells = Array.from({ length: 9 }, (_, index) => `Column number ${index}`);
  const table = [cells, cells.map(() => "-"), cells].map((row) => `|${row.join("|")}|`).join("\n");
  await openThread(
    page,
    bridge,
    `say See README.md, and Node.js, example.com/a.html and \`app/(shop)/page.tsx\`.\n\n${table}`,
  );
  await expect(items(page, "agent").getByTitle("Open in Files")).toHaveText([
    "README.md",
    "app/(shop)/page.tsx",
  ]);
  await button(items(page, "agent"), "README.md").click();
  await expect(panel(page)).toContainText("Hello");
  await page.setViewportSize({ width: 390, height: 780 });
  await expect.poll(() => overflows(page.locator("table").locator(".."))).toBe(true);
  expect(await overflows(page.locator("[role=log]"))).toBe(false);
});

test("find reaches what is folded and what is not loaded", async ({ page, bridge }) => {
  const thread = await bridge.newThread(await bridge.addProject(), "work");
  await bridge.settled(thread);
  await bridge.turn(thread, "many 400");
  await bridge.turn(thread, "say the last word");
  await pair(page, bridge, `/threads/${thread.id}`);
  await expect(items(page, "agent").last()).toHaveText("the last word");
  await page.keyboard.press("ControlOrMeta+f");
  const field = page.getByRole("textbox", { name: "Find in this thread" });
  await field.fill("HOW REQUESTS");
  await expect(page.getByText("I will look at how requests are retried.")).toBeInViewport();
  await field.fill("last word");
  await expect(page.getByText("2 of 2")).toBeVisible();
  await expectAccessible(page, "Find");
  await field.press("Enter");
  await expect(page.locator("[data-item][aria-current]")).toContainText("say the last word");
  await field.fill("quince");
  await expect(page.getByText("Not found")).toBeVisible();
  await field.press("Escape");
  await expect(composer(page)).toBeFocused();
});

test("a very long message is folded, and opens whole", async ({ page, bridge }) => {
  const thread = await openThread(page, bridge);
  const text = `say ${"- a *line* of `code` and [more](words)\n".repeat(5000)}The end.`;
  await bridge.api.conversation.send.mutate({ threadId: thread.id, message: message(text) });
  for (const type of ["user", "agent"]) {
    const showAll = items(page, type).getByRole("button", { name: /^Show all/ });
    await expect(showAll).toBeAttached();
    await expect(items(page, type)).not.toContainText("The end.");
    await showAll.click();
    await expect(items(page, type)).toContainText("The end.");
  }
});

test("a message that is nested without end leaves the page whole", async ({ page, bridge }) => {
  const thread = await openThread(page, bridge);
  for (const depth of [1000, 12_000]) {
    await bridge.turn(thread, `say ${">".repeat(depth)} bottom ${depth}`);
    await expect(items(page, "agent").last()).toContainText(`bottom ${depth}`);
  }
  await expect(composer(page)).toBeVisible();
});

test("text size is a setting, and the panel's tabs keep to one line at any", async ({ page, bridge }) => {
  await openThread(page, bridge, "say Plums");
  const size = () =>
    items(page, "agent")
      .getByText("Plums")
      .evaluate((words) => Number.parseFloat(getComputedStyle(words).fontSize));
  const before = await size();
  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByRole("link", { name: "Appearance" }).click();
  await pick(page, "Text size", "Larger");
  await region(page, "sidebar").locator("[data-thread-row] a").click();
  expect(await size()).toBeCloseTo(before * 1.3, 0);
  await page.reload();
  expect(await size()).toBeCloseTo(before * 1.3, 0);
  const tops = await panel(page)
    .getByRole("tab")
    .evaluateAll((tabs) => tabs.map((tab) => tab.offsetTop));
  expect(new Set(tops).size).toBe(1);
  await expectAccessible(page, "Larger text");
});
