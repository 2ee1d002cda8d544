import { approval, button } from "../../support/page.ts";
import { expect, region, send } from "../../support/playwright.ts";
import { drawer, ready } from "../../support/terminal-page.ts";

/** The thread that a key should reach now, if any. */
const inReach = ({ place, dialog }) => (dialog ? undefined : place.thread);

const idleThreads = ({ threads }) => threads.filter(({ state }) => state === "idle");

export const threadActions = [
  {
    name: "set an agent to work from elsewhere",
    weight: 5,
    overDialog: true,
    inPanes: "too",
    when: (world) => idleThreads(world).length > 1,
    async run(world) {
      const thread = world.pick(idleThreads(world));
      thread.state = world.pick(["asking", "asking", "working"]);
      await thread.environment.bridge.send(thread, thread.state === "asking" ? "run make" : "wait");
      return `${thread.title} is ${thread.state}`;
    },
  },
  {
    name: "press the key that approves",
    weight: 4,
    overDialog: true,
    inPanes: "too",
    // In a dialog's field, this key is Enter.
    when: ({ dialog }) => !dialog || dialog.startsWith("Destroy"),
    async run(world) {
      await world.press("ControlOrMeta+Shift+Enter");
      if (inReach(world)?.state === "asking") inReach(world).state = "idle";
    },
  },
  {
    name: "press the key that stops",
    weight: 3,
    overDialog: true,
    inPanes: "too",
    async run(world) {
      await world.press("ControlOrMeta+.");
      if (inReach(world)) inReach(world).state = "idle";
    },
  },
  {
    name: "double-click an answer",
    weight: 4,
    when: ({ place }) => place.thread?.state === "asking",
    async run(world) {
      await button(approval(world.page), world.pick(["Allow", "Reject"])).dblclick();
      world.place.thread.state = "idle";
    },
  },
  {
    name: "click Stop",
    weight: 4,
    when: ({ place }) => place.thread?.state === "working",
    async run({ page, place }) {
      await button(page, "Stop").click();
      place.thread.state = "idle";
    },
  },
  {
    name: "send a message",
    weight: 2,
    when: ({ place }) => place.thread?.state === "idle",
    async run({ page, place, typed, step }) {
      await send(page, `say Reply ${step}`);
      await expect(region(page, "timeline").getByText(`Reply ${step}`, { exact: true })).toBeVisible();
      typed.delete(place.name);
    },
  },
  {
    name: "toggle the terminal",
    weight: 2,
    async run(world) {
      const { thread } = world.place;
      if (thread) await expect(drawer(world.page)).toBeVisible({ visible: thread.hasTerminal });
      await world.press("Control+`");
      if (!thread) return;
      thread.hasTerminal = !thread.hasTerminal;
      await (thread.hasTerminal ? ready(drawer(world.page)) : expect(drawer(world.page)).toBeHidden());
    },
  },
  {
    name: "show a panel",
    inPanes: "too",
    weight: 3,
    when: ({ place }) => place.thread !== undefined,
    async run(world) {
      const name = world.pick(["Changes", "Files", "Details", "Terminal"]);
      await region(world.page, "right-panel").getByRole("tab", { name }).first().click();
      await expect(world.page.getByRole("tabpanel", { name })).toBeVisible();
      return name;
    },
  },
];
