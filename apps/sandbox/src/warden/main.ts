// A warden runs one program in a sandbox, and stays outside. It holds the proxy, and asks the bridge about other hosts.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { SandboxManager, type SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";
import { quoteWord } from "@trestle/protocol/command-line";
import { LOOPBACK_HOST, type Openings, type Policy, type PortPair, RUN_FOLDERS } from "../protocol.ts";
import { BridgeLink } from "./bridge-link.ts";
import { builtFile, giveUp, readPolicy, settingsFor } from "./library.ts";
import { OuterPorts } from "./outer-ports.ts";
import { watchRefusals } from "./refusals.ts";
import { makeRunFolder } from "./run-folder.ts";

const FORWARDED: NodeJS.Signals[] = ["SIGHUP", "SIGINT", "SIGTERM", "SIGWINCH"];

async function guard(policy: Policy, argv: string[]): Promise<number> {
  const { files, workplace } = policy;
  const cwd = process.cwd();
  const runFolder = makeRunFolder();
  // The library keeps its own files in the first, and gives the program the second.
  Object.assign(process.env, { TMPDIR: runFolder, CLAUDE_CODE_TMPDIR: policy.temporaryFolder });
  const hidden = [...files.hidden, RUN_FOLDERS];
  const readable = [...files.readable, runFolder, builtFile(".")];
  const settings = settingsFor({ ...policy, files: { ...files, hidden, readable } });
  const configFor = ({ hosts }: Openings): SandboxRuntimeConfig => ({
    ...settings,
    network: {
      allowedDomains: [...policy.hosts, ...hosts],
      deniedDomains: policy.quietHosts,
      allowLocalBinding: workplace !== undefined,
    },
  });

  // Programs use no proxy for loopback, so those ports have to lead out by themselves.
  const reachable = ({ hosts, ports }: Openings): PortPair[] => {
    const allowed = [...policy.hosts, ...hosts].map((host) => Number(LOOPBACK_HOST.exec(host)?.[1]));
    return [
      ...allowed.filter((port) => port <= 65_535).map((port) => ({ inside: port, outside: port })),
      ...ports,
    ];
  };

  let opening = policy.opening;
  let ports: OuterPorts | undefined;
  const link = new BridgeLink(policy.bridge, (changed) => {
    opening = changed;
    SandboxManager.updateConfig(configFor(opening));
    ports?.open(reachable(opening));
  });
  // The library watches by the settings that it starts with. A home holds links, so writes there have to be seen too.
  const allowWrite = [...files.writable.filter((path) => path !== policy.env.HOME), ...policy.unwatched];
  const watched = { ...configFor(opening), filesystem: { ...settings.filesystem, allowWrite } };
  await SandboxManager.initialize(watched, ({ host, port = 0 }) => link.ask({ host, port }), true);
  // Without its filter, it would go on and leave the user's sockets open.
  const [warning] = SandboxManager.checkDependencies().warnings;
  if (warning) throw new Error(warning);
  watchRefusals(policy, (path) => link.reportRefusal(path));

  // By default, private addresses would fail with no question. A thread's own loopback has its own servers.
  const direct = workplace ? "localhost,127.0.0.1,::1" : "";
  const program = workplace ? [process.execPath, builtFile("inside.cjs")] : argv;
  const command = `NO_PROXY=${direct} no_proxy=${direct} exec ${program.map(quoteWord).join(" ")}`;
  const line = await SandboxManager.wrapWithSandbox(command, policy.tools.bash, settings);
  const inherited = Array.from({ length: policy.descriptors }, (_, descriptor) => descriptor);
  const stdio = [...inherited, ...(workplace ? (["ipc"] as const) : [])];
  // Where the sandbox ends with its parent, it has a group of its own, so that a signal gives its program time.
  const detached = process.platform === "linux";
  const child = spawn("/bin/sh", ["-c", `exec ${line}`], { cwd, env: policy.env, stdio, detached });
  if (workplace) {
    ports = new OuterPorts(child, workplace.ownPorts, reachable(opening), (pairs) =>
      link.reportListening(pairs),
    );
    ports.tell({ type: "start", argv, workplace, ports: reachable(opening).map(({ inside }) => inside) });
  }
  for (const name of FORWARDED)
    process.on(name, () => (ports ? ports.tell({ type: "signal", name }) : child.kill(name)));
  await once(child, "exit");
  await SandboxManager.reset();
  return child.exitCode ?? 1;
}

guard(readPolicy<Policy>(), process.argv.slice(2)).then(process.exit, giveUp);
