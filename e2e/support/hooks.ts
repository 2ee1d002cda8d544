import { runPuppet } from "./plugins.ts";

/** A plugin with these capabilities, whose `server` is the body of its `activate`. */
export const runHooks = (bridge, id, capabilities, server, more = {}) =>
  runPuppet(bridge, id, { trestle: { capabilities }, server, ...more });

/** The three ways to fail in a hook, as its body. */
export const FAULTS = {
  throws: 'throw new Error("Out of luck");',
  hangs: "return new Promise(() => {});",
  dies: "process.exit(3);",
};

/** What the test agent has been sent, a prompt each. */
export const promptsOf = async (bridge, thread) =>
  (await bridge.turn(thread, "history")).split(" | ").slice(0, -1);
