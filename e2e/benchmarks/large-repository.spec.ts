import { execFile } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import { said } from "../support/agent.ts";
import { expect } from "../support/playwright.ts";
import { startBareServer, test } from "./baselines.ts";
import { addLargeProject, fillTranscript } from "./large.ts";
import { childrenOf, pss } from "./processes.ts";
import { compare, interleave, median } from "./report.ts";

const EDITED = "package-3/module-7/file-7850.ts";

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The longest wait of a small call that is made every 10 ms while `work` runs. */
async function slowestCallDuring(bridge, work) {
  let [slowest, isOver] = [0, false];
  const working = work().finally(() => {
    isOver = true;
  });
  for (; !isOver; await delay(10))
    slowest = Math.max(slowest, await timed(() => bridge.api.threads.list.query()));
  await working;
  return slowest;
}

async function compareMemory(bridge, measure) {
  const bare = await startBareServer(bridge.env);
  compare(measure, "MiB", pss(bridge.child.pid), pss(bare.pid), { over: 60 });
  await bare.stop();
}

test("100,000 files and 100,000 items", async ({ bridge }) => {
  const project = await addLargeProject(bridge, 100_000);
  const thread = await bridge.newThread(project, undefined, { title: "Large" });
  await fillTranscript(bridge, thread, 100_000);
  const threadId = thread.id;
  const report = () => bridge.api.threads.report.query({ threadId });
  const quiet = await slowestCallDuring(bridge, () => delay(5000));

  const works = {
    "the first turn": () => bridge.turn(thread, `shell echo first >> ${EDITED}`).then(report),
    "a turn that adds a folder": () => bridge.turn(thread, "shell mkdir new && touch new/file").then(report),
    "a diff": () => bridge.api.review.diff.query({ threadId }),
    "a search for a file": () =>
      bridge.api.projects.searchFiles.query({ projectId: project.id, threadId, query: "c" }),
    "a search in the files": () => bridge.json("thread", "grep", threadId, "= 99999"),
    "the first search of messages": () => bridge.api.search.transcripts.query({ query: "99999" }),
    "a search for two letters": () => bridge.api.search.transcripts.query({ query: "me" }),
    "a search in the thread": () => bridge.api.transcript.find.query({ threadId, text: "99999" }),
  };
  const waits = [];
  for (const [name, work] of Object.entries(works)) {
    const ms = await timed(async () => waits.push(await slowestCallDuring(bridge, work)));
    console.log(`${name}: ${ms.toFixed(0)} ms, and the slowest other call ${waits.at(-1).toFixed(0)} ms`);
  }

  const status = () =>
    timed(() => promisify(execFile)("git", ["status"], { cwd: thread.cwd, env: bridge.env }));
  // It settles the index, which a first one rewrites.
  await status();
  const [starts, wholes] = [[], []];
  const turn = async (round) => {
    let lines = null;
    const counted = new Promise((resolve) => {
      const onData = ({ additions, activity }) => {
        lines ??= additions;
        if (additions > lines + 1 && activity === "idle") resolve(subscription.unsubscribe());
      };
      const subscription = bridge.api.threads.watchOne.subscribe({ threadId }, { onData });
    });
    appendFileSync(join(thread.cwd, "package-9/module-0/file-22500.ts"), "// By the user\n");
    const { seq } = await bridge.api.transcript.page.query({ threadId });
    const hasPrompt = said(bridge, thread, /^Appending/, seq);
    const start = performance.now();
    await bridge.send(thread, `append ${EDITED}`);
    await hasPrompt;
    if (round > 0) starts.push(performance.now() - start);
    await counted;
    if (round > 0) wholes.push(performance.now() - start);
    await delay(1000);
    return 0;
  };
  const [, baseline] = await interleave(9, [turn, status]);
  compare(
    "Enter to the agent having the prompt, among 100,000 files, against `git status`",
    "ms",
    median(starts),
    baseline,
    { times: 0.5 },
  );
  compare("All of a one-file turn there, against `git status`", "ms", median(wholes), baseline, {
    times: 1.5,
  });
  compare("Slowest other call during a search, checkpoint or diff there", "ms", Math.max(...waits), quiet, {
    over: 50,
  });
  // Only the agents' keeper stays.
  await expect.poll(() => childrenOf(bridge.child.pid).length).toBeLessThanOrEqual(1);
  await delay(10_000);
  await compareMemory(bridge, "The bridge's memory after those (PSS)");
});

test("fifty agents streaming", async ({ bridge }) => {
  const project = await bridge.addProject();
  const threads = [];
  for (let count = 0; count < 50; count++) threads.push(await bridge.newThread(project, "say Ready"));
  for (const thread of threads) await bridge.settled(thread);
  for (const thread of threads) await bridge.send(thread, "count 100000 50");
  await delay(20_000);
  await compareMemory(bridge, "The bridge's memory with 50 agents streaming (PSS)");
});
