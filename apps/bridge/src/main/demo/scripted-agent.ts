// The demo's agent: a real ACP process that plays a fixed script, with no model behind it.
import { randomUUID } from "node:crypto";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import { COMMANDS, play } from "./script.ts";
import { Stage } from "./stage.ts";

let session: acp.NewSessionRequest = { cwd: process.cwd(), mcpServers: [] };
let turn = new AbortController();

function open(params: acp.NewSessionRequest, sessionId: string, client: acp.AgentContext): void {
  session = params;
  const update: acp.SessionUpdate = {
    sessionUpdate: "available_commands_update",
    availableCommands: COMMANDS,
  };
  setImmediate(() => void client.notify("session/update", { sessionId, update }));
}

acp
  .agent({ name: "scripted" })
  .onRequest("initialize", () => ({
    protocolVersion: acp.PROTOCOL_VERSION,
    agentCapabilities: { mcpCapabilities: { http: true }, sessionCapabilities: { resume: {} } },
  }))
  .onRequest("session/new", ({ params, client }) => {
    const sessionId = randomUUID();
    open(params, sessionId, client);
    return { sessionId };
  })
  .onRequest("session/resume", ({ params, client }) => {
    open({ mcpServers: [], ...params }, params.sessionId, client);
    return {};
  })
  .onRequest("session/prompt", async ({ params, client }) => {
    turn = new AbortController();
    const texts = params.prompt.flatMap((block) => (block.type === "text" ? block.text : []));
    try {
      await play(new Stage(client, params.sessionId, session, turn.signal), texts[0] ?? "");
    } catch (error) {
      if (!turn.signal.aborted) throw error;
    }
    return { stopReason: turn.signal.aborted ? "cancelled" : "end_turn" };
  })
  .onNotification("session/cancel", () => turn.abort())
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
