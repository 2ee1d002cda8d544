import { test } from "@playwright/test";
import { TestBridge } from "../support/bridge.ts";
import { expect, pair } from "../support/playwright.ts";
import { taskBoard } from "../support/tasks.ts";
import { report } from "./report.ts";

const TASKS = 5000;
const STATUSES = ["todo", "in_progress", "in_review", "done"];

/** Runs in the page: the time from each action to the end of the frame that shows it. */
async function timeFrames(action) {
  const column = () => document.querySelector("[role=listbox][tabindex='0']");
  const press = (key, shiftKey) =>
    column().dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey, bubbles: true }));
  const search = document.getElementById("task-search");
  const actions = {
    scroll: () => column().scrollBy(0, 120),
    select: () => press("ArrowDown"),
    move: (step) => press(step % 2 ? "ArrowLeft" : "ArrowRight", true),
    search(step) {
      search.value = step % 2 ? "" : `number ${step}`;
      search.dispatchEvent(new InputEvent("input", { bubbles: true }));
    },
    "select with details open": () => press("ArrowDown"),
  };
  if (action.includes("details")) press("Enter");
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const times = [];
  for (let step = 0; step < 40; step++) {
    await frame();
    const start = performance.now();
    actions[action](step);
    await frame();
    times.push(performance.now() - start);
  }
  return times;
}

test(`the board with ${TASKS} tasks`, async ({ page }) => {
  const bridge = await new TestBridge().start();
  try {
    const { add } = await taskBoard(bridge);
    const details = (index) => ({
      status: STATUSES[index % 4],
      priority: index % 6,
      tags: [`area-${index % 30}`],
      description: "Some words about it. ".repeat(25),
    });
    await Promise.all(
      Array.from({ length: TASKS }, (_, index) => add(`Task number ${index}`, details(index))),
    );
    await pair(page, bridge);
    const opens = [];
    for (let round = 0; round < 5; round++) {
      await page.goto(bridge.url);
      await expect(page.getByText("Connected")).toBeVisible();
      const start = performance.now();
      await page.getByRole("link", { name: "Tasks" }).click();
      await page.waitForFunction(() => document.querySelector("[role=option]"));
      opens.push(performance.now() - start);
    }
    report("open", opens);
    for (const action of ["scroll", "select", "move", "search", "select with details open"])
      report(action, await page.evaluate(timeFrames, action));
  } finally {
    await bridge.dispose();
  }
});
