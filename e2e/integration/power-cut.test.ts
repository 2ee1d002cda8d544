import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { said } from "../support/agent.ts";
import { pluginHandle, writePlugin } from "../support/plugins.ts";
import { scratchBridge } from "../support/vitest.ts";
import { http } from "../support/wire.ts";

const canTrace = spawnSync("strace", ["--trace=fsync", "true"]).status === 0;
const DATABASE = "trestle.db-wal";

/** `synced(write)` gives the paths in the home that were synced between the write's start and its answer. */
async function tracedBridge() {
  const bridge = scratchBridge();
  const trace = join(bridge.folder, "trace");
  bridge.launcher = [
    "strace",
    "-Dfy",
    "-b",
    "execve",
    "--trace=fsync,fdatasync",
    "-o",
    trace,
    process.execPath,
  ];
  await bridge.start();
  const all = () => Array.from(readFileSync(trace, "utf8").matchAll(/sync\(\d+<(.*?)>/g), ([, path]) => path);
  const synced = async (write) => {
    const earlier = all().length;
    await write();
    const paths = all()
      .slice(earlier)
      .map((path) => relative(bridge.home, path) || ".");
    // The bridge saves its compiled code at a moment of its own.
    return paths.filter((path) => !path.startsWith("code-cache/"));
  };
  return { bridge, synced };
}

test.runIf(canTrace)("a send, an answer and a task are synced before they are acknowledged", async () => {
  const { bridge, synced } = await tracedBridge();
  const project = await bridge.addProject();
  const thread = await bridge.newThread(project, "run ls");
  await bridge.settled(thread);
  // The agent waits for its answer, so nothing else is being written.
  expect(await synced(() => bridge.send(thread, "wait"))).toContain(DATABASE);
  const answer = () => bridge.cli(["thread", "approve", thread.id], { reject: true });
  expect(await synced(answer)).toContain(DATABASE);
  await said(bridge, thread, /^Waiting/);

  // The search index can be built again. Its writes do not wait, and leave the next one as safe as before.
  const search = async () =>
    expect(await bridge.api.search.transcripts.query({ query: "Waiting" })).not.toEqual([]);
  expect(await synced(search)).toEqual([]);
  const addTask = () => bridge.api.tasks.create.mutate({ projectId: project.id, title: "Keep me" });
  expect(await synced(addTask)).toContain(DATABASE);
});

test.runIf(canTrace)("a file is synced, and then its folder, before it is acknowledged", async () => {
  const { bridge, synced } = await tracedBridge();
  const fileThenFolder = (file) => [expect.stringMatching(file), "."];
  const provider = () => bridge.json("provider", "add", "other", "--kind", "acp", "--", process.execPath);
  expect(await synced(provider)).toEqual(fileThenFolder(/^config\.json/));
  const bind = () => bridge.api.keybindings.change.mutate({ add: [{ key: "mod+y", command: "thread.new" }] });
  expect(await synced(bind)).toEqual(fileThenFolder(/^keybindings\.json/));

  const thread = await bridge.newThread(await bridge.addProject());
  const { token } = await bridge.api.access.createToken.mutate({ role: "owner" });
  const path = `/api/threads/${thread.id}/attachments/${randomUUID()}/notes.txt`;
  const uploaded = await synced(() => http(bridge, "PUT", path, { token, body: "Notes" }));
  expect(uploaded.filter((path) => path !== DATABASE)).toEqual([
    "attachments",
    ".",
    expect.stringContaining("notes.txt"),
    `attachments/${thread.id}`,
  ]);

  const settingsSchema = { type: "object", properties: { key: { type: "string", format: "t3-secret" } } };
  const folder = writePlugin(bridge, "keys", { server: ";", settingsSchema });
  const installed = await synced(() => bridge.api.plugins.install.mutate({ path: folder }));
  expect(installed.join(" ")).toMatch(/server\.cjs .*packages trestle\.db-wal/);
  await bridge.api.plugins.enable.mutate({ id: "keys" });
  const saved = await synced(() => pluginHandle(bridge, "keys").save({ key: "hunter2-of-the-north" }));
  expect(saved.join(" ")).toMatch(/(\S+)\/\S+\.trestle-draft \1 (\S+)\/\S+\.trestle-draft \2/);
});
