import { expect } from "../../support/playwright.ts";
import { subscriptions, takeChanges, tapSockets } from "../sockets.ts";
import { eventually } from "../world.ts";

const stateOf = ({ attention, activity }) =>
  attention === "approval" ? "asking" : activity === "busy" ? "working" : "idle";

/** Keeps the calls that name a thread other than those of these places, and gives them its title. */
const strays = ({ threads }, calls, places) =>
  calls
    .filter(({ threadId }) => threadId && !places.some(({ thread }) => thread?.id === threadId))
    .map((call) => `${call.path ?? call.name} for ${threads.find(({ id }) => id === call.threadId)?.title}`);

export const reachInvariants = [
  {
    name: "only the thread on screen is acted on",
    start: ({ page }) => page.addInitScript(tapSockets),
    async check(world) {
      const isShownBeside = ({ path, threadId }) =>
        ["threads.markRead", "terminals.show"].includes(path) && threadId === world.beside?.id;
      const changes = (await takeChanges(world.page)).filter((call) => !isShownBeside(call));
      expect(strays(world, changes, [world.before, world.place])).toEqual([]);
    },
  },
  {
    name: "only the thread on screen is followed",
    check: (world) =>
      eventually(async () =>
        strays(world, await subscriptions(world.page), [world.place, { thread: world.beside }]),
      ).toEqual([]),
  },
  {
    name: "each thread is as the walk left it",
    async check({ environments, threads }) {
      const states = async () => {
        const lists = await Promise.all(environments.map(({ bridge }) => bridge.api.threads.list.query()));
        return Object.fromEntries(lists.flat().map((thread) => [thread.title, stateOf(thread)]));
      };
      await eventually(states).toEqual(Object.fromEntries(threads.map(({ title, state }) => [title, state])));
    },
  },
];
