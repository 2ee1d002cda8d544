import "./schema-settings.ts";
import { rmSync } from "node:fs";
import type { Check, RunningBridge, ServeOptions } from "@trestle/protocol/environment";
import { formatPairingLink } from "@trestle/protocol/pairing-link";
import type { PluginTest, TestReport } from "@trestle/protocol/plugin-test";
import type { RunFile } from "@trestle/protocol/run-file";
import { HomePaths } from "@trestle/system/home";
import writeFileAtomic from "write-file-atomic";
import type { OriginsApart } from "../api/http/origins-apart.ts";
import { HttpServer } from "../api/server.ts";
import { ApiSockets } from "../api/trpc/socket.ts";
import { explainUnwritable, outlastFullDisk } from "../platform/full-disk.ts";
import { VERSION, WORKER_SCRIPT } from "../platform/installation.ts";
import { lockHome } from "../platform/lock.ts";
import { Shutdown } from "../platform/shutdown.ts";
import { SshEnvironmentStore } from "../records/ssh-environments.ts";
import { startChores } from "./chores.ts";
import { createRouter } from "./router.ts";
import { createRoutes } from "./routes.ts";
import { createServices, type Services } from "./services.ts";

export async function serve(options: ServeOptions): Promise<RunningBridge> {
  const shutdown = new Shutdown();
  try {
    const demo = options.demo ? await (await import("./demo/demo.ts")).prepareDemo(shutdown) : null;
    const paths = new HomePaths(demo?.home ?? options.home);
    shutdown.add(lockHome(paths));
    // The run file outlasts every service, so its removal tells "trestle stop" that the bridge has finished.
    shutdown.add(() => rmSync(paths.runFile, { force: true }));
    // A demo takes a free port, so that it runs beside the user's own bridge and shares no browser storage with it.
    const services = createServices(
      paths,
      demo ? { ...options, port: options.port ?? 0 } : options,
      shutdown,
    );
    const { access, address, config, log, providers, threads } = services;
    outlastFullDisk(log);
    services.lifecycle.recover();
    await services.conversations.recover();
    const sockets = new ApiSockets(createRouter(services, shutdown), access, threads, log);
    const apart = async (): Promise<OriginsApart> => (await services.previews()).gateway;
    shutdown.add(await new HttpServer(createRoutes(services), sockets, apart, access, address, log).listen());
    await services.terminals.recover();
    if (threads.listSandboxed().length > 0) await services.wardens.listen();
    resumeWork(services, shutdown);
    startChores(services, shutdown);
    await demo?.populate(services);
    announce(services, options);
    // After a power cut, the next start prints another link.
    const { code } = services.database.unsynced(() =>
      access.createPairing({ role: "owner", expiresInMs: options.linkLifetimeMs }),
    );
    const pairingUrl = formatPairingLink({ address: address.url, code });
    const warnings = [...config.warnings(), ...providers.warnings(), ...address.warnings()];
    return {
      home: paths.root,
      port: Number(new URL(address.localUrl).port),
      pairingUrl,
      warnings,
      threads: () => threads.list(),
      stopped: shutdown.finished.then((leaving) => ({ leaving, successor: shutdown.successor })),
      stop: (leaving, successor) => shutdown.run(leaving, successor),
    };
  } catch (error) {
    await shutdown.run();
    throw explainUnwritable(error, options.home);
  }
}

export async function examineHome(home: string): Promise<Check[]> {
  return (await import("../features/doctor/doctor.ts")).examine(new HomePaths(home));
}

export async function testPlugin(test: PluginTest): Promise<TestReport> {
  return (await import("@trestle/plugin-host/harness/harness")).testPlugin(test, WORKER_SCRIPT);
}

/** What starts processes comes after listening, since those processes call back. */
function resumeWork(services: Services, shutdown: Shutdown): void {
  const { conversations, events, log, plugins, processes, taskFollower } = services;
  const reaped = processes
    .reapLeftovers()
    // After that, so that no check of the last bridge's still runs beside a new one.
    .finally(async () => {
      services.checkFollower.recover();
      if (services.threads.listLanding().length > 0) await services.landingQueue();
    })
    .catch((error: unknown) => log.warn({ err: error }, "could not reap leftover processes"));
  shutdown.add(() => reaped);
  plugins.open();
  events.catchUp();
  taskFollower.archiveDue();
  conversations.resumeQueues();
  services.scripts.recover();
  if (new SshEnvironmentStore(services.database).list().length > 0) void services.tunnels();
}

function announce(
  { access, address, paths, log }: Services,
  { host, basePath, publicUrl }: ServeOptions,
): void {
  const { token } = access.lend({ role: "owner", label: "Local CLI" });
  const runFile: RunFile = {
    pid: process.pid,
    url: address.localUrl,
    token,
    flags: { host, basePath, publicUrl },
  };
  writeFileAtomic.sync(paths.runFile, JSON.stringify(runFile), { mode: 0o600, fsync: false });
  log.info({ version: VERSION, url: address.url, pid: process.pid }, "listening");
}
