import { dialogActions } from "./actions/dialogs.ts";
import { moveActions } from "./actions/moves.ts";
import { paneActions } from "./actions/panes.ts";
import { pluginActions } from "./actions/plugins.ts";
import { threadActions } from "./actions/threads.ts";
import { typingActions } from "./actions/typing.ts";
import { healthInvariants } from "./invariants/health.ts";
import { leakInvariants } from "./invariants/leaks.ts";
import { memberInvariants } from "./invariants/members.ts";
import { reachInvariants } from "./invariants/reach.ts";
import { textInvariants } from "./invariants/text.ts";

/**
 * An action is `{ name, weight, when, run }`. `when(world)` says whether it can be taken, and reads only the world's own
 * account, so that a seed always gives the same walk. `run(world)` does it, brings that account up to date, and may
 * return a few words for the trail. Only an action with `overDialog` is taken while a dialog is open.
 * While two threads are side by side, only one with `inPanes` is: "too" if it is also taken otherwise, and else "only".
 */
const ACTIONS = [
  ...moveActions,
  ...threadActions,
  ...typingActions,
  ...dialogActions,
  ...pluginActions,
  ...paneActions,
];

/** An invariant is `{ name, start, check }`. `start(world)` runs once before the page loads, and `check(world)` after each step. */
export const INVARIANTS = [
  ...reachInvariants,
  ...leakInvariants,
  ...textInvariants,
  ...memberInvariants,
  ...healthInvariants,
];

const TRAIL_STEPS = 25;

export async function walk(world, steps) {
  const trail = [];
  const failure = (what, error) =>
    new Error(`Seed ${world.seed}: ${what}, after\n${trail.slice(-TRAIL_STEPS).join("\n")}`, {
      cause: error,
    });
  const taken = new Set();
  for (world.step = 1; world.step <= steps; world.step++) {
    const possible = ACTIONS.filter(
      ({ when, overDialog, inPanes }) =>
        (overDialog || !world.dialog) &&
        (world.beside ? inPanes : inPanes !== "only") &&
        (when?.(world) ?? true),
    );
    const action = world.pick(possible.flatMap((one) => Array(one.weight).fill(one)));
    taken.add(action);
    world.before = world.place;
    trail.push(`${world.step}. on ${world.place.name}: ${action.name}`);
    const words = await action.run(world).catch((error) => Promise.reject(failure("a step failed", error)));
    if (words) trail.push(`${trail.pop()} (${words})`);
    for (const { name, check } of INVARIANTS)
      await check(world).catch((error) => Promise.reject(failure(`it is not so that ${name}`, error)));
  }
  console.log(`Seed ${world.seed}: ${steps} steps took ${taken.size} of the ${ACTIONS.length} actions.`);
}
