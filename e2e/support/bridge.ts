import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { HomePaths } from "@trestle/system/home";
import { findKeeper, stopKeeper } from "@trestle/system/keeper";
import { createTRPCClient, createWSClient, wsLink } from "@trpc/client";
import { execa } from "execa";
import { WebSocket } from "ws";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(ROOT, "apps/cli/dist/trestle.js");
const AGENT_SNAPSHOT = process.env.TRESTLE_TEST_AGENT_SNAPSHOT;
export const TEST_AGENT = {
  kind: "acp",
  label: "Test agent",
  command: process.execPath,
  args: AGENT_SNAPSHOT ? [`--snapshot-blob=${AGENT_SNAPSHOT}`] : [join(ROOT, "e2e/fixtures/agent/agent.js")],
};

export const message = (text) => ({ id: randomUUID(), text, attachments: [] });

/** The built product in a scratch folder, with a clean environment. `dispose` ends and deletes all of it. */
export class TestBridge {
  folder = realpathSync(mkdtempSync(join(tmpdir(), "trestle-test-")));
  userHome = join(this.folder, "user");
  home = join(this.folder, "home");
  env = {
    PATH: "/usr/bin:/bin",
    HOME: this.userHome,
    SHELL: "/bin/sh",
    TMPDIR: this.folder,
    TRESTLE_HOME: this.home,
  };
  program = CLI;
  /** The command that runs `program` as a bridge. */
  launcher = [process.execPath];
  port = 0;
  url = "";
  pairingUrl = "";
  /** A tRPC client with the owner's access. */
  api;
  child;
  clients = [];

  constructor(config = {}) {
    mkdirSync(this.userHome);
    mkdirSync(this.home, { mode: 0o700 });
    this.writeConfig(config);
    const compiled = process.env.TRESTLE_TEST_CODE_CACHE;
    if (compiled) cpSync(compiled, join(this.home, "code-cache"), { recursive: true });
  }

  writeConfig(config) {
    const providers = { test: TEST_AGENT, ...config.providers };
    writeFileSync(
      join(this.home, "config.json"),
      JSON.stringify({ default_provider: "test", ...config, providers }, null, 2),
    );
  }

  /** A restart keeps the port, as a user's does. */
  async start(...flags) {
    this.child = spawn(
      this.launcher[0],
      [...this.launcher.slice(1), this.program, "serve", "--no-open", "--port", `${this.port}`, ...flags],
      {
        env: this.env,
      },
    );
    this.pairingUrl = await readyLink(this.child);
    const { url, token } = JSON.parse(readFileSync(join(this.home, "bridge.json"), "utf8"));
    this.url = url;
    this.port = Number(new URL(url).port);
    this.api = this.connect(token);
    return this;
  }

  async stop(signal = "SIGTERM") {
    for (const client of this.clients.splice(0)) void client.close();
    if (!this.child || this.child.exitCode !== null || this.child.signalCode !== null) return;
    this.child.kill(signal);
    await once(this.child, "exit");
  }

  /** Kills the bridge and the keeper of its agents, so that no turn can go on. */
  async cutPower() {
    await this.stop("SIGKILL");
    const keeper = await findKeeper(new HomePaths(this.home), "agent-keeper");
    if (keeper) process.kill(keeper.pid, "SIGKILL");
    await keeper?.closed;
  }

  async dispose() {
    await this.stop();
    for (const name of ["keeper", "agent-keeper"]) await stopKeeper(new HomePaths(this.home), name);
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  connect(token, options = {}) {
    const url = `${this.url.replace("http", "ws")}/trpc`;
    const client = createWSClient({ url, WebSocket, connectionParams: { token }, ...options });
    this.clients.push(client);
    return createTRPCClient({ links: [wsLink({ client })] });
  }

  /** Never rejects: look at `exitCode`, `stdout` and `stderr`. */
  cli(args, options = {}) {
    return execa(process.execPath, [this.program, ...args], {
      env: this.env,
      extendEnv: false,
      reject: false,
      ...options,
    });
  }

  async json(...args) {
    const { exitCode, stdout, stderr } = await this.cli(["--json", ...args]);
    if (exitCode !== 0) throw new Error(`trestle ${args.join(" ")} exited with ${exitCode}: ${stderr}`);
    return JSON.parse(stdout);
  }

  git(cwd, ...args) {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@localhost"];
    return execFileSync("git", [...identity, ...args], {
      cwd,
      env: this.env,
      encoding: "utf8",
      stdio: "pipe",
    }).trimEnd();
  }

  /** Writes files below the scratch user's home, and returns the folder. */
  writeFolder(name, files = {}) {
    const folder = join(this.userHome, name);
    mkdirSync(folder, { recursive: true });
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content);
    }
    return folder;
  }

  makeRepository(name = "app", files = { "README.md": "Hello\n" }) {
    const folder = this.writeFolder(name, files);
    this.git(folder, "init", "--quiet", "--initial-branch=main");
    this.git(folder, "add", "--all");
    this.git(folder, "commit", "--quiet", "--message", "First");
    return folder;
  }

  addProject(name, files) {
    return this.api.projects.add.mutate({ path: this.makeRepository(name, files) });
  }

  newThread(project, prompt, more = {}) {
    const request = {
      id: randomUUID(),
      projectId: project.id,
      provider: "test",
      message: prompt && message(prompt),
    };
    return this.api.threads.create.mutate({ ...request, ...more });
  }

  /** Resolves with the thread once it is not busy. */
  settled({ id }) {
    return new Promise((resolve, reject) => {
      const onData = (thread) => {
        if (thread.activity === "busy") return;
        subscription.unsubscribe();
        resolve(thread);
      };
      const subscription = this.api.threads.watchOne.subscribe({ threadId: id }, { onData, onError: reject });
    });
  }

  send({ id }, text) {
    return this.api.conversation.send.mutate({ threadId: id, message: message(text) });
  }

  /** Sends a message, waits out the turn, and returns the last thing in the transcript as text. */
  async turn(thread, text) {
    await this.send(thread, text);
    await this.settled(thread);
    return (await this.items(thread)).at(-1).text;
  }

  /** The bodies on the transcript's latest page. */
  async items({ id }) {
    return (await this.api.transcript.page.query({ threadId: id })).items.map((item) => item.body);
  }
}

export function readyLink(child) {
  return new Promise((resolve, reject) => {
    let output = "";
    const read = (chunk) => {
      output += chunk;
      const link = /Trestle is ready: (\S+)\n/.exec(output)?.[1];
      if (link) resolve(link);
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    child.once("close", () => reject(new Error(`The bridge ended before it was ready:\n${output}`)));
  });
}

/** A zombie counts as gone: in a container, nothing may ever collect it. */
export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
