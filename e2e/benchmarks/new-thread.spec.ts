import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { gemini } from "../fixtures/model/gemini.ts";
import { useRealAgent } from "../fixtures/model/real-agent.ts";
import { ROOT } from "../support/bridge.ts";
import { button, items } from "../support/page.ts";
import { composer, expect, pair } from "../support/playwright.ts";
import { test } from "./baselines.ts";
import { addLargeProject } from "./large.ts";
import { compare, interleave, report } from "./report.ts";

const PROMPT = "Say hello, and change nothing in this repository.";
const KEY_MS = 150;

/** The least that any client does before it can send a prompt. Resolves with a function that ends the agent. */
async function startBareClient(env, cwd) {
  const program = join(ROOT, "e2e/agents", gemini.key, "node_modules/.bin", gemini.program);
  const child = spawn(process.execPath, [program, ...gemini.args], {
    cwd,
    env,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const calls = [
    ["initialize", { protocolVersion: 1, clientCapabilities: {} }],
    ["session/new", { cwd, mcpServers: [] }],
  ];
  for (const [id, [method, params]] of calls.entries()) {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    let answer = {};
    while (answer.id !== id) answer = JSON.parse((await lines.next()).value);
    expect(answer).toHaveProperty("result");
  }
  return () => child.kill("SIGKILL") && once(child, "exit");
}

/** The bridge calls a turn running once it has written the prompt to the agent. */
const nextRunningThread = (bridge) =>
  new Promise((resolve) => {
    const onData = ({ rows }) => {
      const thread = rows.find(({ turn }) => turn?.state === "running");
      if (!thread) return;
      subscription.unsubscribe();
      resolve(thread);
    };
    const subscription = bridge.api.threads.watch.subscribe(undefined, { onData });
  });

test("a new thread with the real Gemini, among 10,000 files", async ({ page, scratch }) => {
  const model = await useRealAgent(scratch, gemini);
  const bridge = await scratch.start();
  const project = await addLargeProject(bridge, 10_000);
  await pair(page, bridge);
  const worktrees = [];

  const inTrestle = async () => {
    model.script({ text: "Hello." });
    await button(page, "New thread").click();
    await composer(page).pressSequentially(PROMPT, { delay: KEY_MS });
    const running = nextRunningThread(bridge);
    const start = performance.now();
    await page.keyboard.press("Enter");
    const thread = await running;
    const ms = performance.now() - start;
    await expect(items(page, "agent")).toHaveText(["Hello."], { timeout: 60_000 });
    await bridge.settled(thread);
    await bridge.api.threads.archive.mutate({ threadId: thread.id });
    return ms;
  };
  const byHand = async (round) => {
    const cwd = join(bridge.folder, `bare-${round}`);
    const start = performance.now();
    const add = ["worktree", "add", "--quiet", "-b", `bare-${round}`, cwd];
    await promisify(execFile)("git", add, { cwd: project.path, env: bridge.env });
    worktrees.push(performance.now() - start);
    const stop = await startBareClient({ ...bridge.env, ...gemini.env(model.url) }, cwd);
    const ms = performance.now() - start;
    await stop();
    return ms;
  };
  compare(
    "Enter on the home page to Gemini having the prompt, among 10,000 files",
    "ms",
    ...(await interleave(5, [inTrestle, byHand])),
    { times: 0.3 },
  );
  report("The baseline's `git worktree add`", worktrees);
  await model.stop();
});
