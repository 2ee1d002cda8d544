import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, statfsSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { TestBridge } from "../support/bridge.ts";
import { pluginHandle, runPlugin, writePlugin } from "../support/plugins.ts";
import { stateOf } from "../support/repositories.ts";
import { numbered } from "../support/review.ts";
import { expectSoundDatabase } from "./checks.ts";

const FULL = /disk is full|No space left/;

/** A bridge whose home is a small disk of its own. */
async function startOnSmallDisk() {
  const bridge = new TestBridge();
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=16m,mode=700", "tmpfs", bridge.home]);
  onTestFinished(async () => {
    await bridge.stop();
    execFileSync("umount", ["--lazy", bridge.home]);
    await bridge.dispose();
  });
  bridge.writeConfig({});
  // It is saved two seconds after the start, and would take the room that a test has measured.
  symlinkSync(bridge.writeFolder("code-cache"), join(bridge.home, "code-cache"));
  const ballast = join(bridge.home, "ballast");
  return {
    bridge: await bridge.start(),
    fill: () => expect(() => writeFileSync(ballast, Buffer.alloc(17 * 2 ** 20))).toThrow(/ENOSPC/),
    free: () => rmSync(ballast),
  };
}

// Mounting takes root on Linux, which CI has.
const canMount = spawnSync("unshare", ["--mount", "true"]).status === 0;

test.runIf(canMount)(
  "a full disk refuses each write, damages nothing, and is over once there is room",
  async () => {
    const { bridge, fill, free } = await startOnSmallDisk();
    const project = await bridge.addProject();
    const settingsSchema = { type: "object", properties: { city: { type: "string" } } };
    const plugin = await runPlugin(bridge, "weather", {
      server: `method("ping", () => "pong");`,
      settingsSchema,
    });
    await plugin.save({ city: "Oslo" });
    const thread = await bridge.newThread(project);
    await bridge.turn(thread, "say Before");
    const { token } = await bridge.api.access.createToken.mutate({ role: "guest" });
    const release = join(bridge.userHome, "release");
    const midTurn = await bridge.newThread(
      project,
      `shell touch ${release}.awaited; until rm ${release}; do sleep 0.1; done; touch ${release}.seen`,
    );
    await expect.poll(() => existsSync(`${release}.awaited`)).toBe(true);
    const config = readFileSync(join(bridge.home, "config.json"), "utf8");

    fill();
    const addTask = (title) => bridge.api.tasks.create.mutate({ projectId: project.id, title });
    await expect(addTask("Refused")).rejects.toThrow(FULL);
    await expect(bridge.send(thread, "say Refused")).rejects.toThrow(FULL);
    await expect(bridge.newThread(project, "say Refused")).rejects.toThrow(FULL);
    await expect(plugin.save({ city: "Lima" })).rejects.toThrow(FULL);
    const update = writePlugin(bridge, "weather", { version: "2.0.0", server: "", settingsSchema });
    await expect(bridge.api.plugins.install.mutate({ path: update })).rejects.toThrow(FULL);
    expect((await bridge.cli(["provider", "add", "more", "--kind", "acp", "--", "true"])).stderr).toMatch(
      FULL,
    );
    writeFileSync(release, "");
    await expect.poll(() => existsSync(`${release}.seen`)).toBe(true);
    expect(await bridge.connect(token).threads.list.query()).toHaveLength(2);
    expect(await plugin.call("ping")).toBe("pong");

    free();
    await bridge.settled(midTurn);
    expect(await bridge.turn(midTurn, "say After")).toBe("After");
    await addTask("Kept");
    await bridge.stop();
    expectSoundDatabase(bridge.home);
    await bridge.start();
    expect((await bridge.api.tasks.list.query({})).map(({ title }) => title)).toEqual(["Kept"]);
    expect((await bridge.items(thread)).map(({ text }) => text)).toEqual(["say Before", "Before"]);
    expect((await bridge.api.plugins.settings.query({ id: "weather" })).values).toEqual({ city: "Oslo" });
    expect(await pluginHandle(bridge, "weather").row()).toMatchObject({ version: "1.0.0" });
    expect(readFileSync(join(bridge.home, "config.json"), "utf8")).toBe(config);
    expect(bridge.git(project.path, "worktree", "list").split("\n")).toHaveLength(3);
  },
);

test.runIf(canMount)(
  "with too little room, undo, discard and restore change nothing, and work once there is more",
  async () => {
    const { bridge, fill, free } = await startOnSmallDisk();
    const project = await bridge.addProject("app", { "big.txt": numbered(90_000), "small.txt": "s\n" });
    const thread = await bridge.newThread(project);
    const threadId = thread.id;
    const whole = stateOf(bridge, thread.cwd);
    await bridge.turn(thread, "shell echo short > big.txt; rm small.txt");
    const leaveLittle = () => {
      const { bavail, bsize } = statfsSync(bridge.home);
      writeFileSync(join(bridge.home, "ballast"), Buffer.alloc(bavail * bsize - 700_000));
    };
    const edited = stateOf(bridge, thread.cwd);
    const { review, threads } = bridge.api;
    for (const step of [
      () => review.discard.mutate({ threadId, path: "big.txt" }),
      () => review.undo.mutate({ threadId }),
    ]) {
      for (const takeRoom of [leaveLittle, fill]) {
        takeRoom();
        await expect(step()).rejects.toThrow(FULL);
        expect(stateOf(bridge, thread.cwd)).toEqual(edited);
        free();
      }
    }
    await review.undo.mutate({ threadId });
    expect(stateOf(bridge, thread.cwd)).toEqual(whole);

    await threads.destroy.mutate({ threadId });
    leaveLittle();
    await expect(threads.restore.mutate({ threadId })).rejects.toThrow(FULL);
    expect([existsSync(thread.cwd), bridge.git(project.path, "branch")]).toEqual([false, "* main"]);
    free();
    await threads.restore.mutate({ threadId });
    expect(stateOf(bridge, thread.cwd)).toEqual(whole);
  },
);
