import { chmodSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { applyEvent } from "@trestle/protocol/transcript";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { said, texts } from "../support/agent.ts";
import { isRunning } from "../support/bridge.ts";
import { fileText } from "../support/terminals.ts";
import { scratchBridge, startBridge } from "../support/vitest.ts";

async function start(prompt, bridge) {
  const started = bridge ?? (await startBridge());
  const thread = await started.newThread(await started.addProject(), prompt);
  const now = () => started.api.threads.get.query({ threadId: thread.id });
  return { bridge: started, thread, threadId: thread.id, now };
}

function stored(bridge, sql) {
  const database = new Sqlite(join(bridge.home, "trestle.db"), { readonly: true });
  const rows = database.prepare(sql).all();
  database.close();
  return rows;
}

test("Stop names its turn, and does nothing to the one that follows", async () => {
  const { bridge, thread, threadId, now } = await start("wait");
  await said(bridge, thread, /Waiting/);
  await bridge.send(thread, "wait");
  expect(await bridge.json("thread", "show", threadId)).toMatchObject({
    turn: { number: 1, state: "running" },
  });
  await bridge.json("thread", "stop", threadId, "--turn", "1");
  await expect.poll(now).toMatchObject({ turn: { number: 2, state: "running" } });
  expect(await bridge.cli(["thread", "stop", threadId, "--turn", "1"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("Turn 1 is not running"),
  });
  expect(await now()).toMatchObject({ turn: { number: 2, state: "running" } });
  expect(stored(bridge, "SELECT cause, state, outcome FROM turns")).toEqual([
    { cause: "message", state: "ended", outcome: "interrupted" },
    { cause: "message", state: "running", outcome: null },
  ]);
});

test("an answer names its request, and does nothing to the one that follows", async () => {
  const { bridge, thread, threadId } = await start("edit first.txt");
  await bridge.send(thread, "edit second.txt");
  const requests = () => bridge.json("thread", "requests", threadId);
  await bridge.settled(thread);
  const [first] = await requests();
  expect(first).toEqual({ id: expect.any(String), kind: "approval", title: "Edit first.txt" });
  await bridge.json("thread", "approve", threadId, "--request", first.id);
  await expect.poll(requests).toMatchObject([{ title: "Edit second.txt" }]);
  for (const verb of ["approve", "reject"])
    expect((await bridge.cli(["thread", verb, threadId, "--request", first.id])).exitCode).toBe(1);
  await bridge.json("thread", "reject", threadId, "--request", (await requests())[0].id);
  await bridge.settled(thread);
  expect(["first.txt", "second.txt"].map((name) => existsSync(join(thread.cwd, name)))).toEqual([
    true,
    false,
  ]);
  expect(stored(bridge, "SELECT turn, state FROM requests")).toEqual([
    { turn: 1, state: "approved" },
    { turn: 2, state: "rejected" },
  ]);
});

test.for([
  ["a stop", "stop"],
  ["a power cut", "cutPower"],
])("a turn that %s cuts off needs the user, who can go on with it", async ([, end]) => {
  const { bridge, thread, threadId, now } = await start("run make");
  await bridge.settled(thread);
  await bridge[end]();
  await bridge.start();
  expect(await now()).toMatchObject({ activity: "needs_attention", attention: "error", halt: "cut-off" });
  expect((await bridge.cli(["thread", "show", threadId])).stdout).toContain("cut off");
  expect(await bridge.json("thread", "requests", threadId)).toEqual([]);

  await Promise.all([1, 2].map(() => bridge.api.conversation.retry.mutate({ threadId })));
  expect(await bridge.settled(thread)).toMatchObject({ activity: "idle", halt: null });
  expect(await texts(bridge, thread, "user")).toEqual(["run make", expect.stringContaining("was cut off")]);
});

test("a slow checkpoint does not count against an agent that obeys Stop", async () => {
  const scratch = scratchBridge({ deadlines: { agent_stop: 300 } });
  // A git that waits, as one in a large repository would, for as long as the test wants.
  const [hold, held] = ["hold", "held"].map((name) => join(scratch.folder, name));
  const script = `#!/bin/sh\nwhile [ -e ${hold} ]; do echo >> ${held}; sleep 0.05; done\nexec /usr/bin/git "$@"\n`;
  const bin = scratch.writeFolder("bin", { git: script });
  chmodSync(join(bin, "git"), 0o755);
  scratch.env.PATH = `${bin}:${scratch.env.PATH}`;
  const { bridge, thread, threadId, now } = await start(undefined, await scratch.start());
  const { pid } = JSON.parse(await bridge.turn(thread, "session"));
  await bridge.send(thread, "wait");
  await said(bridge, thread, /^Waiting/);

  writeFileSync(hold, "");
  const stopped = bridge.api.conversation.interrupt.mutate({ threadId });
  // Twenty rounds outlast the agent's grace several times over.
  await expect.poll(() => fileText(held).length).toBeGreaterThan(20);
  expect(await now()).toMatchObject({ turn: { state: "stopping" } });
  rmSync(hold);
  await stopped;
  expect([isRunning(pid), JSON.parse(await bridge.turn(thread, "session")).pid]).toEqual([true, pid]);
});

test("output that is sent whole each time takes about its own size, and one row once it is closed", async () => {
  const { bridge, thread, threadId } = await start("grow 150");
  await said(bridge, thread, /Grown/);
  const size = () => stored(bridge, "SELECT sum(length(change)) AS size FROM transcript")[0].size;
  const { output } = (await bridge.items(thread)).find(({ type }) => type === "tool").call;
  expect(output).toHaveLength(54_000);
  expect(size()).toBeLessThan(1.2 * output.length);
  await bridge.api.conversation.interrupt.mutate({ threadId });
  await bridge.turn(thread, "count 20 40");
  expect(stored(bridge, "SELECT item FROM transcript GROUP BY item HAVING count(*) > 1")).toEqual([]);
});

test("a follower arrives at the same items, from wherever it resumes", async () => {
  const { bridge, thread, threadId } = await start("count 10 40");
  const seen = [];
  const onData = ({ data }) => seen.push(...data);
  bridge.api.transcript.follow.subscribe({ threadId, after: 0 }, { onData });
  await bridge.send(thread, "grow 10");
  await said(bridge, thread, /Grown/);
  await bridge.api.conversation.interrupt.mutate({ threadId });
  const { items, seq } = await bridge.api.transcript.page.query({ threadId });
  await expect.poll(() => seen.at(-1).seq).toBe(seq);

  for (let cut = 0; cut < seen.length; cut++) {
    const events = seen.slice(0, cut);
    const resumed = { threadId, after: events.at(-1)?.seq ?? 0 };
    const rest = await new Promise((onData) => bridge.api.transcript.follow.subscribe(resumed, { onData }));
    const folded = new Map();
    for (const event of [...events, ...rest.data])
      folded.set(event.item, applyEvent(folded.get(event.item), event));
    expect([...folded.values()].sort((a, b) => a.id - b.id)).toEqual(items);
  }
});
