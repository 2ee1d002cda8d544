import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "@trestle/protocol/refusal";
import { readTextFile } from "@trestle/system/files";
import { HomePaths, resolveHome } from "@trestle/system/home";
import type { Command } from "commander";
import { print } from "../invocation.ts";
import { launchd, SERVICE_MARK, type ServiceManager, systemd } from "../service-files.ts";
import { readRunFile } from "../target.ts";
import { untilRemoved } from "./bridge.ts";
import { type AddressFlags, withAddress } from "./serve.ts";

const START_DEADLINE_MS = 30_000;

interface Service {
  path: string;
  text: string;
}

/** Returns what went wrong. */
function attempt([program, ...args]: [string, ...string[]]): string | null {
  const { status, stderr, error } = spawnSync(program, args, { encoding: "utf8", timeout: 60_000 });
  return status === 0 ? null : `"${[program, ...args].join(" ")}" failed: ${error?.message ?? stderr.trim()}`;
}

function runAll(commands: ServiceManager["start"]): void {
  for (const command of commands) {
    const problem = attempt(command);
    if (problem) throw new Error(problem);
  }
}

function managerFor({ on, url }: AddressFlags): ServiceManager {
  if (on || url) throw new Error("A service is set up on its own machine. Run this command there.");
  return process.platform === "darwin" ? launchd() : systemd();
}

/** Null if there is none. */
function readOwn({ path }: ServiceManager): string | null {
  const text = readTextFile(path) ?? null;
  if (text === null || text.includes(SERVICE_MARK)) return text;
  throw new Error(`Trestle did not write ${path}, so it is left alone. Move it away first.`);
}

/** A bridge that is running keeps its address, which its agents and browsers know. */
function commandFor(flags: AddressFlags, paths: HomePaths): string[] {
  const running = readRunFile(paths);
  const address = {
    "--host": flags.host ?? running?.flags?.host,
    "--port": flags.port ?? (running ? new URL(running.url).port : undefined),
    "--base-path": flags.basePath ?? running?.flags?.basePath,
    "--public-url": flags.publicUrl ?? running?.flags?.publicUrl,
  };
  const given = Object.entries(address).flatMap(([flag, value]) =>
    value === undefined ? [] : [flag, `${value}`],
  );
  return [
    process.execPath,
    process.argv[1] ?? "",
    "serve",
    "--no-open",
    "--keep-agents",
    "--home",
    paths.root,
    ...given,
  ];
}

async function install(manager: ServiceManager, { path, text }: Service, paths: HomePaths): Promise<void> {
  const earlier = readOwn(manager);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  try {
    runAll(manager.register);
  } catch (error) {
    if (earlier === null) rmSync(path);
    else writeFileSync(path, earlier);
    throw new Error(
      `${messageOf(error)}\nNothing was installed. Without a service manager, use "trestle serve --detach".`,
    );
  }
  if (readRunFile(paths)) {
    const { withBridge } = await import("../connection.ts");
    await withBridge({ home: paths.root }, async (api) => {
      if ((await api.environment.status.query()).protocol === undefined)
        throw new Error(
          'Trestle 0.1.0 is running, and cannot pass its turns on. Run "trestle stop", then this again.',
        );
      await api.environment.restart.mutate({ successor: null });
    });
    await untilRemoved(paths.runFile);
  }
  if (manager.unload) attempt(manager.unload);
  runAll(manager.start);
  for (const end = Date.now() + START_DEADLINE_MS; !readRunFile(paths); await delay(50))
    if (Date.now() > end) throw new Error('The service has not started. Run "trestle serve" to see why.');
  const refused = manager.outlast && attempt(manager.outlast);
  if (refused) console.error(`It will stop when you log out, since ${refused}`);
}

export function addServiceCommands(program: Command): void {
  const service = program.command("service").description("keep Trestle running, with systemd or launchd");

  withAddress(service.command("install"))
    .description("write a user service and start it; a running bridge passes its turns on to it")
    .option("--print", "only show the service's file")
    .action(async (_, command: Command) => {
      const flags = command.optsWithGlobals<AddressFlags & { print?: boolean }>();
      const manager = managerFor(flags);
      const paths = new HomePaths(resolveHome(flags.home));
      const file = { path: manager.path, text: manager.textFor(commandFor(flags, paths)) };
      if (flags.print) return print(command, file, ({ text }) => text.trimEnd());
      await install(manager, file, paths);
      await print(
        command,
        file,
        ({ path }) => `Trestle runs as a service, from ${path}. "trestle pair" makes a link to it.`,
      );
    });

  service
    .command("uninstall")
    .description("stop the service and remove its file")
    .action(async (_, command: Command) => {
      const manager = managerFor(command.optsWithGlobals<AddressFlags>());
      const text = readOwn(manager);
      if (text === null) throw new Error(`No service is installed at ${manager.path}.`);
      const problems = manager.remove.flatMap((each) => attempt(each) ?? []);
      rmSync(manager.path);
      for (const problem of problems) console.error(problem);
      const advice = 'Its agents wait ten minutes for "trestle serve". "trestle stop" ends them now.';
      await print(command, { path: manager.path, text }, () => `The service is removed. ${advice}`);
    });
}
