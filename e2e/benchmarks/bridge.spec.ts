import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { CLI, TestBridge } from "../support/bridge.ts";
import { expect } from "../support/playwright.ts";
import { followChannel, runPlugin } from "../support/plugins.ts";
import { replaceBubblewrap } from "../support/sandbox.ts";
import { BARE_SERVER, startAndAsk, startBareServer, test } from "./baselines.ts";
import { childrenOf, pss, pssWithChildren } from "./processes.ts";
import { compare, interleave, median, percentile } from "./report.ts";

const IDLE_MS = 10_000;

const hasCodeCache = (home) =>
  existsSync(join(home, "code-cache")) &&
  readdirSync(join(home, "code-cache")).some((name) => /^bridge\.cjs-.*\.v8$/.test(name));

/** A stopped home with ten idle threads and that many plugins on, and the way to start it. */
async function prepare(bridge, plugins) {
  const project = await bridge.addProject();
  for (let count = 0; count < 10; count++) await bridge.settled(await bridge.newThread(project, "say Hello"));
  for (let count = 0; count < plugins; count++)
    await runPlugin(bridge, `idle-${count}`, { server: `method("ping", () => 1);` });
  const { token } = await bridge.api.access.createToken.mutate({ role: "owner" });
  // The first start of a version saves its compiled code after a while, which a quick machine would not wait for.
  await expect.poll(() => hasCodeCache(bridge.home)).toBe(true);
  await bridge.stop();
  return async () => {
    const started = await startAndAsk(
      [CLI, "serve", "--no-open", "--port", `${bridge.port}`],
      bridge.env,
      `ws://127.0.0.1:${bridge.port}/trpc?connectionParams=1`,
      [
        { method: "connectionParams", data: { token } },
        { id: 1, method: "query", params: { path: "threads.list" } },
      ],
    );
    expect(started.answer.result.data).toHaveLength(10);
    return started;
  };
}

for (const plugins of [0, 20]) {
  test(`start and idle memory with ${plugins} plugins`, async ({ bridge }) => {
    const starts = [await prepare(bridge, plugins), () => startBareServer(bridge.env)];
    const timeOf = (start) => async () => {
      const { ms, stop } = await start();
      await stop();
      return ms;
    };
    const [ours, bare] = await interleave(41, starts.map(timeOf));
    compare(`Start to first answer${plugins ? `, ${plugins} plugins on` : ""}`, "ms", ours, bare, {
      times: 2,
    });

    const running = [await starts[0](), await starts[1]()];
    await expect.poll(() => childrenOf(running[0].pid)).toHaveLength(plugins);
    await delay(IDLE_MS);
    if (plugins)
      compare(
        "Each idle worker (PSS)",
        "MiB",
        median(childrenOf(running[0].pid).map(pssWithChildren)),
        null,
        {
          most: 16,
        },
      );
    else compare("Idle memory (PSS)", "MiB", ...running.map(({ pid }) => pss(pid)), { over: 30 });
    for (const { stop } of running) await stop();
  });
}

test("from spawn to the ready line", async ({ bridge }) => {
  await prepare(bridge, 0);
  const timeOf = (args) => async () => {
    const start = performance.now();
    const child = spawn(process.execPath, args, { env: bridge.env });
    await once(child.stdout, "data");
    const ms = performance.now() - start;
    child.kill();
    await once(child, "exit");
    return ms;
  };
  const starts = [timeOf([CLI, "serve", "--no-open", "--port", "0"]), timeOf([BARE_SERVER, "0"])];
  compare("From spawn to the ready line", "ms", ...(await interleave(41, starts)), { times: 1.5 });
});

test("what the sandbox adds to a worker", async ({ bridge }) => {
  const bare = new TestBridge();
  replaceBubblewrap(bare);
  await bare.start();
  const kinds = [
    ["No sandbox", bare, {}],
    ["Declares nothing", bridge, {}],
    ["Confined", bridge, { "trestle-sandbox.json": "{}" }],
  ];
  const run = ([, host, files], id) => runPlugin(host, id, { server: ";", files });
  try {
    for (const [index, kind] of kinds.entries()) await run(kind, `timed-${index}`);
    const times = await interleave(
      15,
      kinds.map(([, { api }], index) => async () => {
        await api.plugins.disable.mutate({ id: `timed-${index}` });
        const start = performance.now();
        await api.plugins.enable.mutate({ id: `timed-${index}` });
        return performance.now() - start;
      }),
    );
    const workers = [];
    for (const [index, kind] of kinds.entries()) {
      const before = childrenOf(kind[1].child.pid);
      for (let count = 0; count < 5; count++) await run(kind, `idle-${index}-${count}`);
      workers.push(childrenOf(kind[1].child.pid).filter((pid) => !before.includes(pid)));
    }
    await delay(IDLE_MS);
    for (const [index, [name]] of kinds.entries()) {
      const memory = median(workers[index].map(pssWithChildren));
      console.log(`${name}: starts in ${times[index].toFixed(0)} ms, idles at ${memory.toFixed(1)} MiB`);
    }
  } finally {
    await bare.dispose();
  }
});

test("latency while plugins spin, flood and crash", async ({ bridge }) => {
  await bridge.settled(await bridge.newThread(await bridge.addProject()));
  const p95 = async () => {
    const times = [];
    for (const end = Date.now() + 30_000; Date.now() < end; await delay(10)) {
      const start = performance.now();
      await bridge.api.threads.list.query();
      times.push(performance.now() - start);
    }
    return percentile(times, 0.95);
  };
  const quiet = await p95();

  const faults = {
    spins: "setTimeout(() => { for (;;); }, 50);",
    floods: `(function flood() { api.rpc.publish("news", "x".repeat(1000)); api.log.info("News"); setImmediate(flood); })();`,
    crashes: "setTimeout(() => process.exit(1), 100);",
  };
  for (const [id, server] of Object.entries(faults)) await runPlugin(bridge, id, { server });
  const news = await followChannel(bridge.api, "floods", "news");
  let revivals = 0;
  // The supervisor would leave them off after the third time.
  const reviver = setInterval(async () => {
    const rows = await bridge.api.plugins.list.query();
    for (const { id } of rows.filter(({ id, state }) => id in faults && state !== "running")) {
      revivals++;
      bridge.api.plugins.reload.mutate({ id }).catch(() => {});
    }
  }, 500);
  const troubled = await p95();
  clearInterval(reviver);
  console.log(`${revivals} restarts, ${news.length} values delivered`);
  expect(Math.min(revivals, news.length)).toBeGreaterThan(10);
  compare("Bridge latency (p95) while plugins spin, flood and crash", "ms", troubled, quiet, { over: 15 });
});
