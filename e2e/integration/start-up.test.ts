import { isAscii } from "node:buffer";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { stubbornPids, texts } from "../support/agent.ts";
import { isRunning, ROOT, TEST_AGENT } from "../support/bridge.ts";
import { scratchBridge, startBridge } from "../support/vitest.ts";

const serve = (bridge, port = 0) => bridge.cli(["serve", "--no-open", "--port", `${port}`]);

test("a busy port is named, with the fix", async () => {
  const other = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void other.close());
  await once(other, "listening");
  const { port } = other.address();
  const { exitCode, stderr } = await serve(scratchBridge(), port);
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(new RegExp(`^Port ${port} is in use.*--port`));
});

test("a second bridge on one home is refused, and the first carries on", async () => {
  const bridge = await startBridge();
  const { exitCode, stderr } = await serve(bridge);
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/already running.*trestle stop/);
  expect((await bridge.json("status")).pid).toBe(bridge.child.pid);
});

test("a start saves the compiled bridge, and a cache that is no use is replaced", async () => {
  const bridge = scratchBridge();
  const folder = join(bridge.home, "code-cache");
  rmSync(folder, { recursive: true, force: true });
  await bridge.start();
  const caches = () => readdirSync(folder).filter((name) => /^bridge.*\.v8$/.test(name));
  await expect.poll(caches).toHaveLength(1);
  const cache = join(folder, caches()[0]);
  await bridge.stop();
  await bridge.start();
  expect(await bridge.turn(await bridge.newThread(await bridge.addProject()), "say Cached")).toBe("Cached");

  await bridge.stop();
  writeFileSync(cache, "From another Node");
  await bridge.start();
  await expect.poll(() => statSync(cache).size).toBeGreaterThan(100_000);
});

test("the built bridge is ASCII, as the command takes it to be", () => {
  const built = join(ROOT, "apps/bridge/dist");
  const chunks = readdirSync(built).filter((name) => name.endsWith(".cjs"));
  expect(chunks).toContain("bridge.cjs");
  expect(chunks.filter((name) => !isAscii(readFileSync(join(built, name))))).toEqual([]);
});

test("the app's assets may be kept for good, and nothing beside them is served as one", async () => {
  const bridge = await startBridge();
  const [script] = /assets\/[^"]+\.js/.exec(await (await fetch(bridge.url)).text());
  const { status, headers } = await fetch(`${bridge.url}/${script}`, {
    headers: { "accept-encoding": "br" },
  });
  expect([status, headers.get("cache-control"), headers.get("content-encoding")]).toEqual([
    200,
    "public,max-age=31536000,immutable",
    "br",
  ]);
  for (const path of ["/assets/../index.html", "/assets/%2e%2e/index.html", "/assets/absent.js"]) {
    const [response] = await once(get({ host: "127.0.0.1", port: bridge.port, path }), "response");
    expect([response.resume().statusCode, response.headers["cache-control"]], path).toEqual([404, undefined]);
  }
});

test.for([
  ["a syntax error", '{\r\n  "port": 1\r\n  "host": "x"\r\n}', /comma expected at line 3, column 3/],
  ["a wrong value", '{ "port": "high" }', /wrong value.*at port/s],
  ["UTF-16", Buffer.from("\uFEFF{}", "utf16le"), /not UTF-8/],
])("a config.json with %s is explained and left alone", async ([, content, explanation]) => {
  const bridge = scratchBridge();
  const path = join(bridge.home, "config.json");
  writeFileSync(path, content);
  const { exitCode, stderr } = await serve(bridge);
  expect(exitCode).toBe(1);
  expect(stderr).toContain(path);
  expect(stderr).toMatch(explanation);
  expect(readFileSync(path)).toEqual(Buffer.from(content));
});

test("a config.json with a BOM, CRLF and comments is read, and keeps its comments when edited", async () => {
  const bridge = scratchBridge();
  const path = join(bridge.home, "config.json");
  const entry = JSON.stringify({ ...TEST_AGENT, label: "Café" });
  writeFileSync(path, `\uFEFF{\r\n  // Mine\r\n\r\n  "providers": { "test": ${entry}, },\r\n}\r\n`);
  await bridge.start();
  await bridge.api.providers.add.mutate({ key: "second", entry: TEST_AGENT });
  const custom = (await bridge.api.providers.refresh.mutate()).filter((provider) => provider.custom);
  expect(custom.map(({ label }) => label)).toEqual(["Café", "Test agent"]);
  expect(readFileSync(path, "utf8")).toContain("// Mine\r\n");
  expect(readFileSync(path, "utf8")).not.toMatch(/[^\r]\n/);
});

test("a misspelt key or default provider in config.json is named, and stops nothing", async () => {
  const bridge = scratchBridge({
    extra_path_dir: ["/opt"],
    default_provider: "Test",
    deadlines: { chek: 1000 },
    providers: { mine: { command: "mine", arg: ["-v"], env: { ANY_NAME: "" } } },
  });
  const { exitCode, stderr } = await bridge.cli(["serve", "--no-open", "--port", "0", "--detach"]);
  await bridge.cli(["stop"]);
  expect(exitCode).toBe(0);
  const named = [...stderr.matchAll(/no setting "(.*)"/g)].map(([, key]) => key);
  expect(named).toEqual(["extra_path_dir", "deadlines.chek", "providers.mine.arg"]);
  expect(stderr).toContain('default_provider "Test" does not exist');
  expect((await bridge.cli(["doctor"])).stdout).toContain('no setting "extra_path_dir"');
});

test("a database from a newer Trestle is refused, untouched", async () => {
  const bridge = await startBridge();
  await bridge.stop();
  const path = join(bridge.home, "trestle.db");
  const newer = readFileSync(path);
  // Where SQLite's file header keeps `user_version`.
  newer.writeUInt32BE(9999, 60);
  writeFileSync(path, newer);
  const { exitCode, stderr } = await serve(bridge);
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/newer Trestle.*Update/);
  expect(readFileSync(path).equals(newer)).toBe(true);
});

test("a damaged database is named", async () => {
  const bridge = scratchBridge();
  writeFileSync(join(bridge.home, "trestle.db"), "no database ".repeat(100));
  expect(await serve(bridge)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("trestle.db is damaged"),
  });
});

test("the log records start and stop, and no secret", async () => {
  const bridge = await startBridge();
  const runFile = join(bridge.home, "bridge.json");
  const { token } = JSON.parse(readFileSync(runFile, "utf8"));
  expect(statSync(runFile).mode & 0o777).toBe(0o600);
  await bridge.stop();
  const log = readFileSync(join(bridge.home, "logs/bridge.log"), "utf8");
  const messages = log.match(/.+/g).map((line) => JSON.parse(line).msg);
  expect(messages).toEqual(expect.arrayContaining(["listening", "stopped"]));
  expect(log).not.toContain(token);
  expect(log).not.toContain(bridge.pairingUrl.split("=")[1]);
});

test("a clean shutdown ends even an agent that will not listen, and its child", async () => {
  const bridge = await startBridge();
  const pids = await stubbornPids(bridge, await bridge.newThread(await bridge.addProject(), "stubborn"));
  await bridge.stop();
  expect(bridge.child.exitCode).toBe(0);
  expect(existsSync(join(bridge.home, "bridge.json"))).toBe(false);
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
});

test("after a power cut, the next start reaps what was left and closes the turn", async () => {
  const bridge = await startBridge();
  const thread = await bridge.newThread(await bridge.addProject(), "stubborn");
  const pids = await stubbornPids(bridge, thread);
  await bridge.cutPower();
  expect(pids.filter(isRunning)).toEqual(pids);

  await bridge.start();
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  expect((await bridge.settled(thread)).activity).toBe("needs_attention");
  expect(await texts(bridge, thread, "notice")).toEqual([expect.stringMatching(/^Interrupted/)]);
  expect((await bridge.items(thread)).find(({ type }) => type === "tool").call.status).toBe("cancelled");
  expect(await bridge.turn(thread, "say back")).toBe("back");
});

test("a bridge that is stopped as soon as it starts still reaps what was left", async () => {
  const bridge = await startBridge();
  const pids = await stubbornPids(bridge, await bridge.newThread(await bridge.addProject(), "stubborn"));
  await bridge.stop("SIGKILL");
  await bridge.start();
  await bridge.stop();
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
});
