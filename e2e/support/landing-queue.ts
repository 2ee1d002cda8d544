import { checkedProject } from "./checks.ts";
import { startBridge } from "./vitest.ts";

export const states = (entries) => entries.map(({ state, hold }) => hold ?? state);

/** `options` is given a folder for signals. `wait` gives each entry's hold or state, once the queue is at rest. */
export async function startQueue(options, config) {
  const bridge = await startBridge(config);
  const land = (...args) => bridge.json("land", ...args);
  const folder = bridge.writeFolder("signals");
  const project = await checkedProject(bridge, { checksTurns: false, ...options?.(folder) });
  return { bridge, land, folder, wait: async () => states(await land("wait")), ...project };
}
