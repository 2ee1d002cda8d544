import { existsSync, readFileSync } from "node:fs";
import { HomePaths } from "@trestle/system/home";
import { findKeeper } from "@trestle/system/keeper";

/** An agent that prints its arguments, then runs each prompt as a shell command. */
const TERMINAL_AGENT = {
  kind: "terminal",
  label: "Test CLI",
  command: "/bin/sh",
  args: ["-c", `printf 'argument <%s>\\n' "$@"; exec /bin/sh -i`, "sh"],
};

/** With it, a turn in a terminal ends soon after its output does. */
export const terminalConfig = (agent = {}) => ({
  terminal_silence_seconds: 0.4,
  providers: { cli: { ...TERMINAL_AGENT, ...agent } },
});

export const COUNTER = `n=0; while :; do n=$((n+1)); echo "count $n of $$"; sleep 0.05; done`;

/** The numbers that `COUNTER` printed from this process. */
export const counts = (text, pid) =>
  [...text.matchAll(new RegExp(`count (\\d+) of ${pid}\\b`, "g"))].map(([, count]) => Number(count));

export const fileText = (path) => (existsSync(path) ? readFileSync(path, "utf8") : "");

export async function keeperPid(bridge, name = "keeper") {
  const keeper = await findKeeper(new HomePaths(bridge.home), name);
  keeper?.socket.destroy();
  return keeper?.pid ?? null;
}

export async function terminalsOf(bridge, thread, purpose) {
  const all = await bridge.api.terminals.list.query();
  return all.filter((one) => one.threadId === thread.id && one.purpose === (purpose ?? one.purpose));
}

/** Drives a terminal through whichever bridge is running now. */
export function drive(bridge, { id, threadId, pid }) {
  const target = { id, threadId };
  const type = (data) => bridge.api.terminals.type.mutate({ ...target, data });
  return {
    ...target,
    target,
    pid,
    type,
    run: (command) => type(`${command}\r`),
    text: async () => (await bridge.api.terminals.read.query(target)).text,
    info: async () => (await bridge.api.terminals.list.query()).find((one) => one.id === id),
  };
}

export async function openShell(bridge, thread, more = {}) {
  return drive(bridge, await bridge.api.terminals.open.mutate({ threadId: thread.id, ...more }));
}

/** Resolves once the thread has a terminal for this purpose. */
export function terminalFor(bridge, thread, purpose) {
  return new Promise((resolve, reject) => {
    const onData = (all) => {
      const found = all.find((one) => one.purpose === purpose);
      if (!found) return;
      subscription.unsubscribe();
      resolve(drive(bridge, found));
    };
    const input = { threadId: thread.id };
    const subscription = bridge.api.terminals.watch.subscribe(input, { onData, onError: reject });
  });
}
