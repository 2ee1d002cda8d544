import { randomBytes } from "node:crypto";
import { rm } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { MiB } from "@trestle/protocol/limits";
import { settlesWithin } from "@trestle/system/deadline";
import type { HomePaths } from "@trestle/system/home";
import type { ProcessGroup, ProcessGroups } from "@trestle/system/process-groups";
import { secureSocketFolder, socketPath } from "@trestle/system/sockets";
import which from "which";
import { installedPath } from "../../platform/installation.ts";
import { type ProgramResult, type RunOptions, runProgram } from "../../platform/run-program.ts";
import type { SearchPath } from "../search-path.ts";
import { configFlags } from "./config.ts";
import { explainSsh, SshFailure } from "./failures.ts";

const SIGNED_IN = "trestle-signed-in";
const KEPT_OUTPUT = 8000;
const GRACE_MS = 2000;
const SILENT_SIGN_IN_MS = 60_000;
const ASKED_SIGN_IN_MS = 600_000;

/** None of these touches how the host's key is checked. They keep the user's own forwardings out of this connection. */
const OPTIONS = [
  ...["ControlMaster=yes", "ControlPersist=no", "RemoteCommand=none", "ConnectTimeout=10"],
  ...["ClearAllForwardings=yes", "ForwardAgent=no", "ForwardX11=no"],
  ...["ServerAliveInterval=5", "ServerAliveCountMax=3"],
];

/** Any login shell passes this on as it is. It reads the script's length, then the script, and leaves it the rest. */
const SCRIPT_READER = `sh -c 'read size; eval "$(dd bs=1 count=$size 2>/dev/null)"'`;

/** Where the user answers what SSH asks. */
export interface SshTerminal {
  show(text: string): void;
  /** Returns the way to stop listening. */
  onTyped(listener: (text: string) => void): () => void;
}

export interface SshTools {
  groups: ProcessGroups;
  paths: HomePaths;
  searchPath: SearchPath;
}

interface ScriptOptions extends Pick<RunOptions, "onOutput" | "signal"> {
  input?: Buffer;
  deadlineMs?: number;
}

/** One sign-in through the user's own OpenSSH, which scripts and forwardings then share. */
export class SshConnection {
  /** Settles with the reason. */
  readonly ended: Promise<SshFailure>;
  private readonly control: string;
  private readonly forwarded = new Map<string, string>();
  private readonly master: ProcessGroup;
  private readonly signedIn: Promise<void>;

  private constructor(
    readonly destination: string,
    private readonly program: string,
    private readonly tools: SshTools,
    env: NodeJS.ProcessEnv,
    terminal: SshTerminal | undefined,
  ) {
    this.control = this.newSocket();
    const options = [...OPTIONS, ...(terminal ? [] : ["BatchMode=yes"])].flatMap((option) => ["-o", option]);
    // `cat` ends when the bridge does, however that ends, and the connection with it.
    const hold = `echo ${SIGNED_IN}; cat >/dev/null`;
    const args = [...configFlags(), ...options, "-T", ...this.controlFlags, "--", destination, hold];
    const spawning = { cwd: dirname(this.control), env };
    this.master = terminal
      ? tools.groups.spawn(
          process.execPath,
          [installedPath("apps/bridge/dist/in-terminal.js"), program, ...args],
          spawning,
        )
      : tools.groups.spawn(program, args, spawning);
    const { child } = this.master;
    child.stdin?.on("error", () => {});
    const stopTyping = terminal?.onTyped((text) => child.stdin?.write(text));
    let [output, isIn] = ["", false];
    this.signedIn = new Promise((resolve) => {
      const hear = (text: string): void => {
        output = (output + text).slice(-KEPT_OUTPUT);
        if (isIn) return;
        isIn = output.includes(SIGNED_IN);
        if (!isIn) return void terminal?.show(text);
        output = "";
        stopTyping?.();
        resolve();
      };
      for (const stream of [child.stdout, child.stderr]) stream?.setEncoding("utf8").on("data", hear);
    });
    const closed = new Promise((resolve) => child.once("close", resolve));
    this.ended = this.master.ended.then(async () => {
      stopTyping?.();
      await settlesWithin(closed, GRACE_MS);
      for (const socket of [this.control, ...this.forwarded.values()]) await rm(socket, { force: true });
      return isIn
        ? new SshFailure(`The connection to ${destination} was lost.`, false)
        : explainSsh(destination, output, terminal !== undefined);
    });
  }

  /** Without a terminal, SSH asks nothing and fails instead. */
  static async open(
    destination: string,
    tools: SshTools,
    signal: AbortSignal,
    terminal?: SshTerminal,
  ): Promise<SshConnection> {
    const env = { ...process.env, ...(await tools.searchPath.environment()), SSH_ASKPASS_REQUIRE: "never" };
    const program = await which("ssh", { path: await tools.searchPath.value(), nothrow: true });
    if (!program) throw new SshFailure("There is no ssh on the PATH. Install OpenSSH's client.", true);
    signal.throwIfAborted();
    const connection = new SshConnection(destination, program, tools, env, terminal);
    const giveUp = (): void => void connection.close();
    const timer = setTimeout(giveUp, terminal ? ASKED_SIGN_IN_MS : SILENT_SIGN_IN_MS);
    signal.addEventListener("abort", giveUp);
    const failure = await Promise.race([connection.signedIn, connection.ended]);
    clearTimeout(timer);
    signal.removeEventListener("abort", giveUp);
    if (failure) throw failure;
    return connection;
  }

  /** Runs a script for `sh` over there. It rejects only if the connection fails. */
  async run(script: string, { input, ...options }: ScriptOptions = {}): Promise<ProgramResult> {
    const lead = Buffer.from(`${Buffer.byteLength(script)}\n${script}`);
    const result = await this.share(["-T", "--", "host", SCRIPT_READER], {
      deadlineMs: 60_000 + ((input?.length ?? 0) / MiB) * 60_000,
      ...options,
      input: input ? Buffer.concat([lead, input]) : lead,
    });
    if (result.code === 255) throw new SshFailure(`The connection to ${this.destination} was lost.`, false);
    return result;
  }

  /** A socket that only this user can open, and that leads to a port over there. */
  async forward({ hostname, port }: URL): Promise<string> {
    const target = `${hostname}:${port || 80}`;
    const known = this.forwarded.get(target);
    if (known) return known;
    const socket = this.newSocket();
    const asked = ["-O", "forward", "-L", `./${basename(socket)}:${target}`, "host"];
    const { code, output } = await this.share(asked, { deadlineMs: 20_000 });
    if (code !== 0) throw new SshFailure(`SSH could not open a tunnel. ${output}`, false);
    this.forwarded.set(target, socket);
    return socket;
  }

  async close(): Promise<void> {
    await this.master.end(GRACE_MS);
    await this.ended;
  }

  /** Relative, since SSH adds to the name, and a socket's whole path has to be short. */
  private get controlFlags(): string[] {
    return ["-S", basename(this.control)];
  }

  private newSocket(): string {
    const path = socketPath(this.tools.paths, `ssh-${randomBytes(5).toString("hex")}`);
    secureSocketFolder(path);
    return path;
  }

  /** If the connection is gone, SSH would make one of its own. The ProxyCommand prevents that. */
  private share(args: string[], options: RunOptions): Promise<ProgramResult> {
    const flags = ["-F", "/dev/null", "-o", "ProxyCommand=false", ...this.controlFlags];
    const place = { cwd: dirname(this.control), groups: this.tools.groups };
    return runProgram(this.program, [...flags, ...args], { ...options, ...place });
  }
}
