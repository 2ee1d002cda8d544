import { spawn } from "node:child_process";
import type { RunningBridge } from "@trestle/protocol/environment";
import { messageOf } from "@trestle/protocol/refusal";
import { HomePaths, resolveHome } from "@trestle/system/home";
import { type Command, InvalidArgumentError } from "commander";
import { describeBusy } from "../busy-agents.ts";
import { canAsk } from "../invocation.ts";
import { keepHeapSmall, loadCachedBridge } from "../load-bridge.ts";
import { succeedInForeground } from "../succession.ts";
import type { GlobalOptions } from "../target.ts";

export interface AddressFlags extends GlobalOptions {
  host?: string;
  port?: number;
  basePath?: string;
  publicUrl?: string;
}

interface ServeFlags extends AddressFlags {
  open: boolean;
  plugins: boolean;
  demo?: boolean;
  detach?: boolean;
  keepAgents?: boolean;
}

type Ready = Pick<RunningBridge, "home" | "pairingUrl" | "warnings">;
/** Where the link is printed. */
type Output = "terminal" | "log";
type DetachedReport = Ready | { error: string };

const DETACHED_VARIABLE = "TRESTLE_DETACHED";
/** Output that is not a terminal may be kept in a log, where others can read the owner's link. */
const LOGGED_LINK_MINUTES = 5;
const CONFIRM_SECONDS = 10;
/** npm passes on the signal that the terminal has already sent to its child. */
const SAME_INTERRUPT_MS = 200;

export const withAddress = (command: Command): Command =>
  command
    .option("--host <host>", "the address to listen on (default: 127.0.0.1)")
    .option("--port <port>", "the port, or 0 for a free one (default: 4747)", parsePort)
    .option("--base-path <path>", "serve below this path, behind a reverse proxy")
    .option("--public-url <url>", "the address that browsers use, for links", parseUrl);

export function addServeCommand(program: Command): void {
  withAddress(program.command("serve", { isDefault: true }))
    .description("start the bridge and open the app (the default command)")
    .option("--no-open", "do not open a browser")
    .option("--no-plugins", "list plugins without running them")
    .option("--demo", "tour Trestle in a throwaway home, with a scripted agent")
    .option("--detach", "run in the background")
    .option("--keep-agents", "on SIGTERM, leave agents running for the next bridge, as a service needs")
    .allowExcessArguments()
    .action(async (_, command: Command) => {
      // As the default command, this is where a mistyped one lands.
      if (command.args.length > 0) program.error(`error: unknown command '${command.args[0]}'`);
      await serve(command.optsWithGlobals<ServeFlags>());
    });
}

async function serve(flags: ServeFlags): Promise<void> {
  if (process.env[DETACHED_VARIABLE]) return serveDetached(flags);
  const output: Output = process.stdout.isTTY ? "terminal" : "log";
  const ready = flags.detach ? await detach(output, process.argv.slice(1)) : await startBridge(flags, output);
  for (const warning of ready.warnings) console.error(warning);
  console.log(`Trestle is ready: ${ready.pairingUrl}`);
  if (output === "log")
    console.error(`That link works for ${LOGGED_LINK_MINUTES} minutes. Run "trestle pair" for a new one.`);
  if (flags.demo)
    console.log(`This is a demo with a scripted agent. Its home, ${ready.home}, is deleted when it stops.`);
  // With no browser to open, the printed link is all that the user needs.
  if (flags.open) await (await import("open")).default(ready.pairingUrl).catch(() => {});
}

async function startBridge(flags: ServeFlags, output: Output): Promise<Ready> {
  const { host, port, basePath, publicUrl, plugins, demo = false } = flags;
  const home = resolveHome(flags.home);
  const loaded = loadCachedBridge(new HomePaths(home).cache);
  const linkLifetimeMs = output === "log" ? LOGGED_LINK_MINUTES * 60_000 : undefined;
  const bridge = await loaded.serve({ home, host, port, basePath, publicUrl, plugins, demo, linkLifetimeMs });
  if (!demo) void loaded.saveCache().then(keepHeapSmall);
  process.on("SIGTERM", () => void (flags.keepAgents ? bridge.stop("restart", null) : bridge.stop()));
  process.on("SIGHUP", () => void bridge.stop());
  stopOnInterrupt(bridge);
  void bridge.stopped.then(async ({ leaving, successor = process.argv[1] }) => {
    if (leaving === "stop" || !successor) process.exit();
    const args = [
      successor,
      ...process.argv.slice(2),
      "--no-open",
      ...(port === 0 ? ["--port", `${bridge.port}`] : []),
    ];
    process.exit(flags.detach ? await detach("log", args).then(() => 0) : await succeedInForeground(args));
  });
  return { home: bridge.home, pairingUrl: bridge.pairingUrl, warnings: bridge.warnings };
}

/** In a terminal, Ctrl+C asks first while agents are at work, and a second one confirms. */
function stopOnInterrupt(bridge: RunningBridge): void {
  let askedAt = Number.NEGATIVE_INFINITY;
  let stopping = false;
  process.on("SIGINT", () => {
    const since = performance.now() - askedAt;
    if (stopping || since < SAME_INTERRUPT_MS) return;
    const busy = canAsk() && since > CONFIRM_SECONDS * 1000 && describeBusy(bridge.threads(), false);
    stopping = !busy;
    if (!busy) return void bridge.stop();
    askedAt = performance.now();
    console.error(
      `\n${busy}\nTo stop Trestle all the same, press Ctrl+C again within ${CONFIRM_SECONDS} seconds.`,
    );
  });
}

/** Runs this command again in the background, and waits to hear how its start went. */
function detach(output: Output, args: string[]): Promise<Ready> {
  const child = spawn(process.execPath, args, {
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    env: { ...process.env, [DETACHED_VARIABLE]: output },
  });
  return new Promise((resolve, reject) => {
    child.once("error", reject);
    child.once("close", () =>
      reject(new Error("Trestle ended while starting. Run it without --detach to see why.")),
    );
    child.once("message", (report: DetachedReport) => {
      child.disconnect();
      child.unref();
      if ("error" in report) reject(new Error(report.error));
      else resolve(report);
    });
  });
}

async function serveDetached(flags: ServeFlags): Promise<void> {
  const output = process.env[DETACHED_VARIABLE] === "terminal" ? "terminal" : "log";
  delete process.env[DETACHED_VARIABLE];
  const report: DetachedReport = await startBridge(flags, output).catch((error: unknown) => ({
    error: messageOf(error),
  }));
  process.send?.(report);
}

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError("Give a number from 0 to 65535.");
  return Number(text);
}

function parseUrl(text: string): string {
  if (!/^https?:\/\//.test(text) || !URL.canParse(text))
    throw new InvalidArgumentError("Give an http or https URL.");
  return text;
}
