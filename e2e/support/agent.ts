import { writeFileSync } from "node:fs";
import { join } from "node:path";

/** The text of each transcript item of one type. */
export async function texts(bridge, thread, type) {
  return (await bridge.items(thread)).filter((item) => item.type === type).map((item) => item.text);
}

/** What only the thread's own page is told: its queue, its agent's state and its offer. */
export function detail(bridge, { id }) {
  return new Promise((resolve, reject) => {
    const onData = (latest) => {
      subscription.unsubscribe();
      resolve(latest);
    };
    const subscription = bridge.api.conversation.watch.subscribe(
      { threadId: id },
      { onData, onError: reject },
    );
  });
}

/** Resolves with the first agent message that matches, however long it takes to come. */
export function said(bridge, { id }, pattern, after = 0) {
  return new Promise((resolve, reject) => {
    const onData = ({ data: events }) => {
      const bodies = events.map(({ change }) => change.body);
      const found = bodies.find((body) => body?.type === "agent" && pattern.test(body.text));
      if (!found) return;
      subscription.unsubscribe();
      resolve(found.text);
    };
    const input = { threadId: id, after };
    const subscription = bridge.api.transcript.follow.subscribe(input, { onData, onError: reject });
  });
}

/** The ids of the agent that was told "stubborn", and of its child. */
export async function stubbornPids(bridge, thread) {
  return (await said(bridge, thread, /^pids /)).split(" ").slice(1).map(Number);
}

/** A prompt that keeps the agent at work until `open` is called. */
export function gate(bridge) {
  const path = join(bridge.folder, "gate");
  return { prompt: `wait ${path}`, open: () => writeFileSync(path, "") };
}

/** The test agent answers any prompt that names no behaviour by running this, with the prompt as $1. */
export function improvise(bridge, script) {
  writeFileSync(join(bridge.userHome, "improvise.sh"), script);
}
