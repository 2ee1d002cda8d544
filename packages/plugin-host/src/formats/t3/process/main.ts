// The process that runs one T3-format server half. It imports little, since every plugin pays for it in memory.
import { createRequire } from "node:module";
import { Socket } from "node:net";
import type { PluginDefinition } from "@trestle/protocol/plugin-api/server";
import { readLines } from "@trestle/system/lines";
import type { Activation, HostMessage } from "../messages.ts";
import { ServerHalf } from "./api.ts";
import { Outbox } from "./outbox.ts";
import { failureOf } from "./text.ts";

const socket = new Socket({ fd: 3 });
const outbox = new Outbox(socket);
const load = createRequire(process.argv[1] ?? "");
let half: ServerHalf | undefined;
let root = "";

/** Not JSON, which a plugin may both load and write, and so would be reloaded for ever. */
function loadedFiles(): string[] {
  const isOwnCode = (path: string): boolean =>
    path.startsWith(`${root}/`) && !path.endsWith(".json") && !path.includes("/node_modules/", root.length);
  return Object.keys(load.cache).filter(isOwnCode);
}

async function activate(activation: Activation): Promise<void> {
  root = activation.root;
  half = new ServerHalf(activation, outbox);
  try {
    const exported: unknown = load(activation.entry);
    const definition = "default" in Object(exported) ? Object(exported).default : exported;
    if (!isDefinition(definition))
      throw new Error("The server file must export an object with an activate function.");
    await definition.activate(half.createApi());
    await half.trestle?.members.registered();
    outbox.send({ type: "activated", loadedFiles: loadedFiles() });
  } catch (error) {
    outbox.send({ type: "failed", failure: failureOf(error) });
  }
}

function isDefinition(value: unknown): value is PluginDefinition {
  return typeof Object(value).activate === "function";
}

async function deactivate(): Promise<void> {
  await half?.deactivate();
  // One more turn, in which what the cleanups set off can finish or be refused.
  await new Promise(setImmediate);
  outbox.flush();
  outbox.send({ type: "deactivated" });
}

function receive(message: HostMessage): unknown {
  switch (message.type) {
    case "activate":
      return activate(message.activation);
    case "deactivate":
      return deactivate();
    case "ping":
      return outbox.send({ type: "pong", loadedFiles: loadedFiles() });
    case "settings":
      return half?.settingsSaved(message.settings);
    case "event":
      return half?.trestle?.hear(message.name, message.event);
    case "call":
      return half?.handlers.run(message.id, message.invocation);
    case "cancel":
      return half?.handlers.cancel(message.id, message.reason);
    case "reply":
      return half?.requests.receive(message);
  }
}

process.on("unhandledRejection", (reason) =>
  outbox.sendOrShed({ type: "unhandled", failure: failureOf(reason) }),
);
process.on("uncaughtException", (error) => {
  // A plugin with a listener of its own has chosen to carry on. Otherwise the host ends the process.
  if (process.listenerCount("uncaughtException") === 1)
    outbox.send({ type: "crashed", failure: failureOf(error) });
});
// The bridge is gone, so nobody else will end what the plugin started. 0 is its own process group.
socket.on("close", () => process.kill(0, "SIGKILL"));
// A child that the plugin forks must not inherit the heap limit.
process.execArgv = [];

// Not readline, which on Node 24 also ends a line at U+2028, in the middle of a JSON string.
readLines(socket, Number.POSITIVE_INFINITY, (line) => receive(JSON.parse(line)));
socket.on("error", () => {});
outbox.send({ type: "hello", node: process.versions.node });
