import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { version } from "../../package.json";
import { isRunning } from "../support/bridge.ts";
import { enter } from "../support/preview.ts";
import { stateOf } from "../support/repositories.ts";
import { IS_ROOT, throughTunnel } from "../support/ssh.ts";
import { openShell } from "../support/terminals.ts";
import { scratchMachine, startBridge } from "../support/vitest.ts";
import { http } from "../support/wire.ts";

const startMain = () => startBridge({ name: "Desk", deadlines: { ssh_retry: 300 } });
const rowOf = async (main) => (await main.api.ssh.list.query())[0];
const expectState = (main, state) => expect.poll(async () => (await rowOf(main))?.state).toBe(state);
const lastText = async (bridge, thread) => (await bridge.items(thread)).at(-1).text;
const upTo = (last) => Array.from({ length: last }, (_, index) => `${index + 1} `).join("");

async function connected() {
  const main = await startMain();
  const box = await scratchMachine().boot(main);
  return { main, box, row: await box.addTo(main) };
}

test("a machine with an empty home is added, loses nothing when its tunnel is cut, and sends its thread home", async () => {
  const { main, box, row } = await connected();
  expect(row).toMatchObject({ name: "box", destination: "box", state: "connected", version });
  expect(await main.json("env", "list")).toEqual([row]);
  expect(box.runFile.url).toMatch(/^http:\/\/127\.0\.0\.1:/);

  const project = await main.addProject();
  const there = await main.json("project", "clone", project.id, "--to", "box");
  expect(there.path).toBe(join(box.userHome, "app"));
  const thread = await box.newThread(there, "shell echo new > new.txt");
  await box.settled(thread);
  await box.send(thread, "count 150 10");
  await expect.poll(() => lastText(box, thread)).toMatch(/^1 2/);
  box.cut();
  await expectState(main, "offline");
  expect((await main.cli(["--on", "box", "status"])).stderr).toContain("not connected");
  await expect.poll(async () => (await box.json("thread", "show", thread.id)).activity).toBe("idle");
  box.mend();
  await expectState(main, "connected");
  expect(await lastText(box, thread)).toBe(upTo(150));

  const moved = await main.json("thread", "move", thread.id, "--project", project.id, "--to", "main");
  expect(stateOf(main, moved.cwd)).toEqual(stateOf(box, thread.cwd));
  expect((await main.items(moved)).slice(0, -1)).toEqual((await box.items(thread)).slice(0, -1));
  expect(await main.json("--on", "box", "thread", "show", thread.id)).toMatchObject({ status: "archived" });

  const { pid } = box.runFile;
  await main.stop("SIGKILL");
  await main.start();
  await expectState(main, "connected");
  await main.json("env", "remove", "box");
  expect(await main.json("env", "list")).toEqual([]);
  expect([box.runFile.pid, isRunning(pid)]).toEqual([pid, true]);
  await expect.poll(() => [...box.connections].every(({ destroyed }) => destroyed)).toBe(true);
});

test("only owners get through, each as a session of its own that ends with theirs, previews included", async () => {
  const { main, box } = await connected();
  const thread = await box.newThread(await box.addProject());
  const file = `/env/box/api/threads/${thread.id}/attachments/${thread.id}/a.html`;
  const asSocket = { connection: "Upgrade", upgrade: "websocket" };
  for (const terms of [{ role: "guest" }, { role: "agent", mode: "full-access" }]) {
    const { token } = await main.api.access.createToken.mutate(terms);
    expect((await http(main, "GET", file, { token })).status).toBe(403);
    expect((await http(main, "GET", "/env/box/trpc", { token, headers: asSocket })).status).toBe(403);
  }
  const theirs = await box.api.access.createToken.mutate({ role: "owner", label: "Theirs" });
  expect((await http(main, "GET", file, { token: theirs.token })).status).toBe(401);

  const { id, token } = await main.api.access.createToken.mutate({ role: "owner", label: "Phone" });
  expect((await http(main, "PUT", file, { token, body: "<p>" })).status).toBe(204);
  const { headers } = await fetch(main.url + file, { headers: { authorization: `Bearer ${token}` } });
  expect(headers.get("content-security-policy")).toContain("sandbox");
  const { session } = await throughTunnel(main, "box", token).environment.status.query();
  expect(session.label).toBe("Phone, through Desk");

  const server = createServer((request, response) => response.end(`From ${request.headers.host}`));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const { port } = server.address();
  const open = async (wanted) =>
    enter(
      await main
        .connect(token)
        .preview.linkThrough.query({ name: "box", threadId: thread.id, port: wanted, seenAs: main.url }),
    );
  const preview = await open(port);
  expect((await preview.get("/")).status).toBe(502);
  await box.api.preview.choose.mutate({ threadId: thread.id, port });
  expect((await preview.get("/")).text).toBe(`From localhost:${port}`);
  expect((await (await open(Number(new URL(box.runFile.url).port))).get("/")).status).toBe(502);

  await main.api.access.revoke.mutate({ id });
  expect((await preview.get("/")).status).toBe(401);
  await expect
    .poll(async () => (await box.api.access.list.query()).map(({ label }) => label))
    .toEqual(["Theirs"]);
});

test("a bridge that crashes there is started again, one that is stopped is not, and a changed key blocks", async () => {
  const { main, box } = await connected();
  const before = box.runFile;
  process.kill(before.pid, "SIGKILL");
  await expect.poll(() => box.runFile.pid).not.toBe(before.pid);
  expect(box.runFile.url).toBe(before.url);
  await expectState(main, "connected");

  await box.json("stop");
  await expectState(main, "stopped");
  // As after a power cut, when another program has been given the bridge's id.
  writeFileSync(join(box.home, "bridge.json"), JSON.stringify({ ...before, pid: box.sshd.pid }));
  expect(await main.json("env", "connect", "box")).toMatchObject({ state: "connected" });
  expect((await main.cli(["env", "add", "twice", "--ssh", "box"])).stderr).toContain("leads to box");
  expect(isRunning(box.runFile.pid)).toBe(true);

  box.changeHostKey();
  box.cut();
  box.mend();
  await expectState(main, "blocked");
  expect((await main.cli(["env", "list"])).stdout).toMatch(/host key of box has changed.*known_hosts:1/);
});

test("an upgrade keeps a running turn and a terminal", async () => {
  const { main, box } = await connected();
  await box.pretend("0.1.9");
  await expect.poll(() => rowOf(main)).toMatchObject({ state: "connected", version: "0.1.9" });
  const gate = join(box.folder, "gate");
  const thread = await box.newThread(await box.addProject(), `wait ${gate}`);
  await expect.poll(() => lastText(box, thread)).toBe("Waiting.");
  const shell = await openShell(box, thread);

  expect(await main.json("env", "upgrade", "box")).toMatchObject({ state: "connected", version });
  expect(await box.api.threads.get.query({ threadId: thread.id })).toMatchObject({ turn: { number: 1 } });
  expect(await shell.info()).toMatchObject({ pid: shell.pid, state: "running" });
  writeFileSync(gate, "");
  expect(await box.settled(thread)).toMatchObject({ activity: "idle", halt: null });
});

test("a bridge that states no protocol, as 0.1.0 does, is not used, and its upgrade waits for its turns", async () => {
  const { main, box } = await connected();
  const gate = join(box.folder, "gate");
  const thread = await box.newThread(await box.addProject(), `wait ${gate}`);
  await expect.poll(() => lastText(box, thread)).toBe("Waiting.");
  await box.pretend("0.1.0", (source) => source.replace(/^\t*protocol: \d+,$/m, ""));
  await expectState(main, "incompatible");
  expect((await rowOf(main)).detail).toMatch(/runs Trestle 0\.1\.0.*It must be upgraded/);
  expect((await main.cli(["--on", "box", "thread", "list"])).exitCode).toBe(1);

  const upgrade = main.json("env", "upgrade", "box");
  await expect.poll(async () => (await rowOf(main)).detail).toContain("Waiting for a turn to end");
  writeFileSync(gate, "");
  expect(await upgrade).toMatchObject({ state: "connected", version });
  expect(await box.settled(thread)).toMatchObject({ activity: "idle", halt: null });
});

test.for([
  ["cannot be reached", () => ({}), (box) => box.cut()],
  ["is not known yet", () => ({ isKnown: false })],
  ["has changed, so someone may be posing", () => ({}), (box) => box.changeHostKey()],
  ["needs a passphrase", () => ({ passphrase: "sesame" })],
  ["has no Node", (box) => ({ path: `${box.folder}/bin`, profile: `PATH=${box.pathWithout("node")}` })],
  ["has AllowTcpForwarding on", () => ({ sshd: "AllowTcpForwarding no" })],
  ...(IS_ROOT
    ? [["is too full", () => ({ disk: "2m", path: `${join(process.execPath, "..")}:/usr/bin:/bin` })]]
    : []),
])("adding names the cause, and leaves nothing behind: %s", async ([cause, options, spoil]) => {
  const main = await startMain();
  const box = scratchMachine();
  await box.boot(main, options(box));
  spoil?.(box);
  const { exitCode, stderr } = await main.cli(["env", "add", "box", "--ssh", "box"]);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining(cause)]);
  expect(await main.json("env", "list")).toEqual([]);
  expect([box.installation, box.home].filter(existsSync)).toEqual([]);
  expect(readdirSync(join(main.home, "sockets"))).toEqual([]);
});

test("an attempt that fails takes back only what it did itself", async () => {
  const main = await startMain();
  const box = await scratchMachine().boot(main);
  const late = main.api.ssh.add.mutate({ name: "late", destination: "box" }).catch(({ message }) => message);
  await expectState(main, "confirming");
  await box.addTo(main);
  const thread = await box.newThread(await box.addProject());
  await main.api.ssh.confirm.mutate({ name: "late" });
  expect(await late).toContain("added already");
  expect(await box.turn(thread, "say Still here")).toBe("Still here");
  expect(readdirSync(box.installation)).toHaveLength(2);
  expect(existsSync(join(box.installation, "current/trestle"))).toBe(true);
});

test("a copy that fails halfway is removed", async () => {
  const main = await startMain();
  const box = scratchMachine();
  const path = box.pathWithout("tar");
  const tar = `#!/bin/sh\ntouch half; echo "tar: Cannot write: No space left on device" >&2; exit 2`;
  writeFileSync(join(path, "tar"), tar, { mode: 0o755 });
  await box.boot(main, { path });
  expect((await main.cli(["env", "add", "box", "--ssh", "box"])).stderr).toContain("The disk of box is full");
  expect(existsSync(box.installation)).toBe(false);
});

test("in a terminal, the command passes on SSH's questions, and installs only once it is told to", async () => {
  const main = await startMain();
  const box = await scratchMachine().boot(main, { isKnown: false, passphrase: "sesame" });
  const shell = await openShell(main, await main.newThread(await main.addProject()));
  await shell.run("trestle env add box --ssh box");
  for (const [question, answer] of [
    ["continue connecting", "yes"],
    ["Enter passphrase", "sesame"],
    ["Go on?", "n"],
  ]) {
    await expect.poll(shell.text).toContain(question);
    await shell.run(answer);
  }
  await expect.poll(shell.text).toContain("It was cancelled.");
  expect(await shell.text()).toContain(`Trestle ${version} (`);
  expect(await shell.text()).not.toContain("sesame");
  expect(readFileSync(join(box.folder, "known_hosts"), "utf8")).toContain("ssh-ed25519");
  expect(existsSync(box.installation)).toBe(false);
});

test("the config's hosts are offered however it was saved, and a destination is never an option", async () => {
  const main = await startMain();
  main.writeFolder(".ssh", {
    config:
      '\uFEFFHost one "two" # three\r\n\r\n  HostName nope\r\nInclude conf.d/* config\r\nhost=*.net !not four\r\n',
    "conf.d/more": "Host five\nMatch host six\n",
  });
  expect(await main.json("env", "hosts")).toEqual(["one", "two", "four", "five"]);
  const { stderr } = await main.cli(["env", "add", "box", "--ssh=-oProxyCommand=touch"]);
  expect(stderr).toContain("Give a host from your SSH config");
});

test("attempts are spread across machines, and picking one archives the rest on both", async () => {
  const { main, box } = await connected();
  const project = await main.addProject();
  const start = ["attempts", "new", "--project", project.id, "--prompt", "say Hi", "--mode", "full-access"];
  const agents = ["--provider", "test", "--provider", "test@box"];
  expect((await main.cli([...start, ...agents])).stderr).toContain("box has no project of that repository");
  expect(await main.json("thread", "list")).toEqual([]);
  await main.json("project", "clone", project.id, "--to", "box");
  const { id, threads } = await main.json(...start, ...agents);
  expect(threads.map(({ cwd }) => cwd.startsWith(box.home))).toEqual([false, true]);
  await main.json("attempts", "send", id, "say More");
  await expect.poll(() => lastText(box, threads[1])).toBe("More");
  const picked = await main.json("attempts", "pick", threads[1].id);
  expect(picked.threads.map(({ status }) => status)).toEqual(["archived", "active"]);
});
