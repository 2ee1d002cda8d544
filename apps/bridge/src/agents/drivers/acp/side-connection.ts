import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import type { ProcessGroups } from "@trestle/system/process-groups";
import type { Command } from "./dialects/dialect.ts";

const STOP_GRACE_MS = 1000;

export type Client = ReturnType<typeof acp.client>;
export type RemoteAgent = ReturnType<Client["connect"]>["agent"];

export const newClient = (): Client => acp.client({ name: "trestle" });

/** Runs an agent for as long as `use` takes. It belongs to no thread, so the keeper does not hold it. */
export async function withSideConnection<Result>(
  groups: ProcessGroups,
  { argv: [program = "", ...args], cwd, env }: Command,
  client: Client,
  signal: AbortSignal,
  use: (agent: RemoteAgent) => Promise<Result>,
): Promise<Result> {
  signal.throwIfAborted();
  const group = groups.spawn(program, args, { cwd, env });
  const { stdin, stdout, stderr } = group.child;
  if (!stdin || !stdout) throw new Error("The agent was started without pipes.");
  stderr?.resume();
  const connection = client.connect(
    acp.ndJsonStream(Writable.toWeb(stdin), Readable.toWeb(stdout) as ReadableStream<Uint8Array>),
  );
  const close = (): void => connection.close();
  signal.addEventListener("abort", close);
  void group.ended.then(close);
  try {
    return await use(connection.agent);
  } finally {
    signal.removeEventListener("abort", close);
    await group.end(STOP_GRACE_MS);
  }
}
