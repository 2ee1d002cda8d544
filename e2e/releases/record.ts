import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { version } from "../../package.json";
import { message, ROOT } from "../support/bridge.ts";
import { runPlugin } from "../support/plugins.ts";
import { configureGit } from "../support/review.ts";
import { runSidecar } from "../support/sidecars.ts";
import { startBridge } from "../support/vitest.ts";
import { http } from "../support/wire.ts";
import { survey } from "./survey.ts";

const SERVER_HALF = {
  settingsSchema: {
    type: "object",
    properties: { limit: { type: "integer" }, key: { type: "string", format: "t3-secret" } },
  },
  server: `
    method("store", (value) => api.storage.set("kept", value));
    method("stored", async () => ({ settings: await api.settings.get(), kept: await api.storage.get("kept") }));`,
};

async function storeWork(bridge, token) {
  const project = await bridge.addProject();
  const thread = await bridge.newThread(project, undefined, { title: "Café", mode: "full-access" });
  for (const prompt of ["say Un café", "rich", "spend 100 10 0.5", "edit README.md"])
    await bridge.turn(thread, prompt);
  const file = { id: randomUUID(), name: "notes.txt", mimeType: "text/plain", size: 5 };
  const attachmentPath = `/api/threads/${thread.id}/attachments/${file.id}/${file.name}`;
  await http(bridge, "PUT", attachmentPath, { token, body: "Notes" });
  const withFile = { ...message("say Read"), attachments: [file] };
  await bridge.api.conversation.send.mutate({ threadId: thread.id, message: withFile });
  await bridge.settled(thread);

  const archived = await bridge.settled(await bridge.newThread(project, "shell echo kept > untracked.txt"));
  await bridge.json("thread", "archive", archived.id);

  const addTask = (...flags) => bridge.json("task", "add", "--project", project.id, "--title", ...flags);
  await addTask("Parent", "--tags", "ui,café", "--priority", "2", "--description", "Some *Markdown*");
  await addTask("Child", "--parent", "APP-1");
  await addTask("Blocked", "--blocked-by", "APP-2");
  await bridge.settled(await bridge.json("task", "start", "APP-2"));
  await storeLanding(bridge, project);
  await bridge.json("thread", "pin", thread.id);
  await bridge.json("project", "grants", project.id, "--host", "example.com");
  await bridge.json("prompt", "add", "café", "Say it again");
  return { attachmentPath, editedThread: thread.id, archivedThread: archived.id };
}

/** Two attempts, of which one is checked and landed. */
async function storeLanding(bridge, project) {
  configureGit(bridge);
  await bridge.api.workspace.saveRecipe.mutate({ projectId: project.id, recipe: { check: "true" } });
  bridge.git(project.path, "add", "--all");
  bridge.git(project.path, "commit", "--message", "Add a check");
  const attemptId = randomUUID();
  const attempt = async (id) =>
    bridge.settled(
      await bridge.newThread(project, "shell echo new > new.txt", { id, attemptId, mode: "full-access" }),
    );
  const [first] = [await attempt(attemptId), await attempt(randomUUID())];
  await bridge.json("attempts", "pick", first.id);
  await bridge.json("thread", "check", first.id);
  await bridge.json("land", "add", first.id);
  expect(await bridge.json("land", "wait")).toMatchObject([{ state: "landed" }]);
}

async function storeSettings(bridge) {
  await bridge.api.keybindings.change.mutate({ add: [{ key: "mod+j", command: "thread.next" }] });
  const serverHalf = await runPlugin(bridge, "server-half", SERVER_HALF);
  await serverHalf.save({ limit: 7, key: "not a real secret" });
  await serverHalf.call("store", { list: [1, "é"] });
  const sidecar = await runSidecar(bridge, "sidecar", { capabilities: ["settings"] });
  await sidecar.host("settings.replace", { colour: "green" });
}

test(`records a home of ${version}`, { timeout: 300_000 }, async () => {
  const destination = join(import.meta.dirname, "homes", version);
  expect(existsSync(destination), "A release's home is never recorded again.").toBe(false);
  const bridge = await startBridge({ name: "Recorded" });
  const { token } = await bridge.api.access.createToken.mutate({ role: "owner" });
  await storeSettings(bridge);
  const facts = { folder: bridge.folder, token, ...(await storeWork(bridge, token)) };
  const stored = await survey(bridge, facts);
  await bridge.stop();

  // These name the checkout that did the recording.
  writeFileSync(join(bridge.home, "config.json"), '{\n  // Mine\n  "name": "Recorded"\n}\n');
  for (const path of ["home/bin", "home/logs", "home/code-cache", "user/app/.git/hooks"])
    rmSync(join(bridge.folder, path), { recursive: true, force: true });
  mkdirSync(destination, { recursive: true });
  const archive = join(destination, "home.tar.gz");
  execFileSync("tar", ["-czf", archive, "-C", bridge.folder, "."]);
  expect(execFileSync("tar", ["-xzOf", archive], { encoding: "latin1" }).includes(ROOT)).toBe(false);
  writeFileSync(join(destination, "facts.json"), `${JSON.stringify({ ...facts, stored }, null, 2)}\n`);
});
