import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { splitCommandLine } from "@trestle/protocol/command-line";
import { execa } from "execa";
import { expect, test } from "vitest";
import { readyLink } from "../support/bridge.ts";
import { write } from "../support/review.ts";
import { fileText, openShell } from "../support/terminals.ts";
import { scratchBridge, startBridge } from "../support/vitest.ts";

const onLinux = test.runIf(process.platform === "linux");

/** A test has no systemd of its own, so these only note what is asked of one. */
function noteSystemdCalls(bridge, exitCode = 0) {
  const [bin, log] = [join(bridge.folder, "bin"), join(bridge.folder, "calls")];
  const script = `#!/bin/sh\necho "$@" >> ${log}\necho "No bus" >&2\nexit ${exitCode}\n`;
  write(bin, { systemctl: script, loginctl: script }, { mode: 0o755 });
  bridge.env.PATH = `${bin}:${bridge.env.PATH}`;
  return () => fileText(log);
}

onLinux("--print changes nothing, and systemd accepts the unit whatever the home is called", async () => {
  const bridge = scratchBridge();
  const { path, text } = await bridge.json(
    "service",
    "install",
    "--print",
    "--home",
    '/srv/50% "of" $é',
    "--port",
    "4800",
  );
  expect([path, existsSync(path)]).toEqual([
    join(bridge.userHome, ".config/systemd/user/trestle.service"),
    false,
  ]);
  expect(text).toContain('"--home" "/srv/50%% \\"of\\" $$é" "--port" "4800"');
  write(bridge.folder, { "trestle.service": text });
  const env = { ...bridge.env, XDG_RUNTIME_DIR: bridge.folder };
  const verify = ["--user", "verify", join(bridge.folder, "trestle.service")];
  expect(await execa("systemd-analyze", verify, { env, extendEnv: false })).toMatchObject({
    exitCode: 0,
    stderr: "",
  });
});

onLinux(
  "the service takes over a running bridge, and a turn and a terminal outlive its restart",
  async () => {
    const bridge = await startBridge();
    const calls = noteSystemdCalls(bridge);
    const gate = join(bridge.folder, "gate");
    const thread = await bridge.newThread(await bridge.addProject(), `wait ${gate}`);
    await expect.poll(async () => (await bridge.items(thread)).at(-1).text).toBe("Waiting.");
    const shell = await openShell(bridge, thread);

    const installing = bridge.json("service", "install");
    await expect.poll(calls).toContain("--user restart trestle");
    const path = join(bridge.userHome, ".config/systemd/user/trestle.service");
    const [program, ...args] = splitCommandLine(/^ExecStart=(.*)/m.exec(readFileSync(path, "utf8"))[1]);
    const startUnit = () => {
      bridge.child = spawn(program, args, { env: bridge.env });
      return readyLink(bridge.child);
    };
    await startUnit();
    expect(await installing).toMatchObject({ path });
    bridge.child.kill("SIGTERM");
    await once(bridge.child, "exit");
    await startUnit();

    expect(await bridge.json("status")).toMatchObject({ url: bridge.url });
    expect(await bridge.json("thread", "show", thread.id)).toMatchObject({ turn: { number: 1 } });
    expect(await bridge.json("terminal", "list")).toMatchObject([{ pid: shell.pid, state: "running" }]);
    writeFileSync(gate, "");
    expect(await bridge.json("thread", "wait", thread.id)).toMatchObject({ activity: "idle", halt: null });
    await bridge.json("service", "uninstall");
    expect([existsSync(path), calls()]).toEqual([false, expect.stringContaining("disable --now trestle")]);
  },
);

onLinux("with no service manager nothing changes, and a unit of the user's own is left alone", async () => {
  const bridge = await scratchBridge().start("--public-url", "https://box.test/wb");
  noteSystemdCalls(bridge, 1);
  const { path, text } = await bridge.json("service", "install", "--print");
  expect(text).toContain(`"--port" "${bridge.port}" "--public-url" "https://box.test/wb"`);
  expect((await bridge.cli(["service", "install"])).stderr).toMatch(/No bus\nNothing was installed/);
  expect(existsSync(path)).toBe(false);
  expect(await bridge.json("status")).toMatchObject({ pid: bridge.child.pid });
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, "[Service]\n");
  for (const step of ["install", "uninstall"])
    expect((await bridge.cli(["service", step])).stderr).toContain("Trestle did not write");
  expect(readFileSync(path, "utf8")).toBe("[Service]\n");
});
