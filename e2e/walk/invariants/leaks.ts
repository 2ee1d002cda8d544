import { expect } from "../../support/playwright.ts";
import { PLUGINS } from "../actions/plugins.ts";
import { subscriptions } from "../sockets.ts";
import { eventually } from "../world.ts";

const doubled = (names) => names.filter((name, index) => names.indexOf(name) !== index);

/** Opens the palette, reads its rows and closes it, in one trip to the page. */
const paletteRows = (page) =>
  page.evaluate(async () => {
    const press = (target, init) =>
      target.dispatchEvent(new KeyboardEvent("keydown", { ...init, bubbles: true }));
    const palette = () => document.querySelector("[data-t3-region=command-palette]");
    press(document.body, {
      key: "k",
      code: "KeyK",
      [/Mac/.test(navigator.platform) ? "metaKey" : "ctrlKey"]: true,
    });
    for (let tries = 0; tries < 1000 && !palette(); tries++)
      await new Promise((resolve) => setTimeout(resolve));
    const rows = [...palette().querySelectorAll("[role=option] > span:first-of-type")].map(
      (row) => row.textContent,
    );
    press(document.activeElement, { key: "Escape" });
    return rows;
  });

/** The listeners of the window and the document, as the browser's own tools list them. */
export async function listeners(devtools) {
  const objectGroup = "listeners";
  const lists = ["window", "document"].map(async (expression) => {
    const { objectId } = (await devtools.send("Runtime.evaluate", { expression, objectGroup })).result;
    const found = await devtools.send("DOMDebugger.getEventListeners", { objectId });
    return found.listeners.map(
      ({ type, useCapture, scriptId, lineNumber, columnNumber, handler }) =>
        `${expression} ${type} ${useCapture} ${scriptId}:${lineNumber}:${columnNumber} ${handler.description.slice(0, 80)}`,
    );
  });
  const names = (await Promise.all(lists)).flat();
  await devtools.send("Runtime.releaseObjectGroup", { objectGroup });
  return names;
}

const pluginsOn = ({ environments }) =>
  environments.flatMap(({ plugins }) => PLUGINS.filter(({ id }) => plugins.has(id)));

export const leakInvariants = [
  {
    name: "the palette lists each command once, and only those of the thread on screen",
    async check({ page, place: { thread }, dialog }) {
      if (dialog) return;
      const summary = async () => {
        const rows = await paletteRows(page);
        const [rename, stop, approve] = ["Rename thread…", "Stop the agent", "Approve the request"].map(
          (title) => rows.includes(title),
        );
        return { doubled: doubled(rows), rename, stop, approve };
      };
      await eventually(summary).toEqual({
        doubled: [],
        rename: thread !== undefined,
        stop: thread !== undefined && thread.state !== "idle",
        approve: thread?.state === "asking",
      });
    },
  },
  {
    name: "each panel has one tab",
    check: ({ page }) =>
      eventually(async () =>
        doubled(await page.locator("[aria-label=Panels] [role=tab]").allTextContents()),
      ).toEqual([]),
  },
  {
    name: "each plugin that is on has one frame",
    async check(world) {
      const titles = () =>
        world.page.evaluate(() => [...document.querySelectorAll("iframe")].map(({ title }) => title).sort());
      await eventually(titles).toEqual(
        pluginsOn(world)
          .map(({ frame }) => frame)
          .sort(),
      );
    },
  },
  {
    name: "nothing is subscribed to twice",
    check: ({ page }) =>
      eventually(async () => doubled((await subscriptions(page)).map(({ name }) => name))).toEqual([]),
  },
  {
    name: "listeners have not multiplied",
    async start(world) {
      world.devtools = await world.page.context().newCDPSession(world.page);
    },
    async check(world) {
      // Each plugin may add its own copy of one. A listener that leaks passes this bound in a few visits.
      const most = 1 + pluginsOn(world).length;
      const tooMany = async () => {
        const names = await listeners(world.devtools);
        return [...new Set(names)].filter((name) => names.filter((other) => other === name).length > most);
      };
      await eventually(tooMany).toEqual([]);
    },
  },
  {
    name: "pages that were left are not kept in memory",
    async check({ devtools, step }) {
      if (step % 100 !== 0) return;
      await devtools.send("HeapProfiler.collectGarbage");
      // Transcripts grow, and the browser keeps some fields for Undo. Pages that leak add about 100 nodes a step.
      expect((await devtools.send("Memory.getDOMCounters")).nodes).toBeLessThan(6000 + 15 * step);
    },
  },
];
