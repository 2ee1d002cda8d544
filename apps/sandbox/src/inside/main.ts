// The first program in a thread's sandbox. It has no more rights than the one that it starts.
import { Socket } from "node:net";
import type { ToInside } from "../protocol.ts";
import { joinToPort } from "../relay.ts";
import { furnish } from "./furnish.ts";
import { InnerPorts } from "./inner-ports.ts";
import { type Program, runInTerminal, runWithPipes } from "./program.ts";

// Elsewhere, a sandbox shares the machine's loopback.
const ports = process.platform === "linux" ? new InnerPorts() : null;
let program: Promise<Program> | undefined;

async function start({
  argv,
  workplace,
  ports: reachable,
}: Extract<ToInside, { type: "start" }>): Promise<Program> {
  furnish(workplace.furnishing);
  await ports?.open(reachable);
  ports?.watch();
  const started = workplace.hasTerminal ? await runInTerminal(argv) : runWithPipes(argv);
  void started.exitCode.then(process.exit);
  return started;
}

process.on("message", (message: ToInside, socket) => {
  if (message.type === "start") program = start(message);
  else if (message.type === "ports") void ports?.open(message.ports);
  else if (message.type === "signal") void program?.then(({ signal }) => signal(message.name));
  else if (socket instanceof Socket) joinToPort(socket, message.port);
});
