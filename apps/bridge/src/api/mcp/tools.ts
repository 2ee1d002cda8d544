import { ProtocolError, ProtocolErrorCode, Server } from "@modelcontextprotocol/server";
import type { PluginHost } from "@trestle/plugin-host/host/host";
import type { Tool } from "@trestle/plugin-host/model/backend";
import type { Session } from "@trestle/protocol/access";
import { isJsonObject } from "@trestle/protocol/json";
import { messageOf } from "@trestle/protocol/refusal";
import type { Thread } from "@trestle/protocol/thread";
import type { ToolRequests } from "../../features/plugins/tool-requests.ts";
import { VERSION } from "../../platform/installation.ts";
import type { Threads } from "../../records/threads/threads.ts";
import { mayDelegate, maySeeIgnoredFiles, mayWrite } from "../access/policy.ts";
import type { BuiltIn, Delegating } from "./built-in.ts";

/** Most agents list tools once, so one that starts with the bridge waits this long for plugins to. */
const PLUGINS_START_MS = 5000;

/** The tools as one agent sees them. Its mode is read at each call, since the user can change it at any time. */
export function createToolServer(
  builtIns: BuiltIn[],
  plugins: PluginHost,
  requests: ToolRequests,
  threads: Threads,
  session: Session,
): Server {
  // A plugin's id can make its tool's name the same as another's, and then the first has it.
  const allTools = (): (Tool & Delegating)[] => {
    const caller = threads.find(session.threadId ?? "");
    const all = [...builtIns.map((tool) => tool(session, caller)), ...plugins.tools()];
    return all.filter((tool) => tool === all.find(({ name }) => name === tool.name));
  };
  const server = new Server(
    { name: "trestle", version: VERSION },
    { capabilities: { tools: { listChanged: true } } },
  );
  const findTool = (name: string): (Tool & Delegating) | undefined =>
    allTools().find((tool) => tool.name === name);
  const pluginsStarted = (): Promise<void> => plugins.settled(AbortSignal.timeout(PLUGINS_START_MS));

  server.setRequestHandler("tools/list", async () => {
    await pluginsStarted();
    const tools = allTools().map(({ name, description, inputSchema, access, hints }) => ({
      name,
      description,
      inputSchema: { ...inputSchema, type: "object" as const },
      annotations: { ...hints, readOnlyHint: access === "read" },
    }));
    return { tools };
  });

  server.setRequestHandler("tools/call", async ({ params }, { mcpReq }) => {
    if (!findTool(params.name)) await pluginsStarted();
    const tool = findTool(params.name);
    if (!tool) {
      throw new ProtocolError(
        ProtocolErrorCode.InvalidParams,
        `There is no tool ${params.name}. Its plugin may be off.`,
      );
    }
    const { threadId } = session;
    try {
      const leave = leaveFor(tool, session, threads.find(threadId ?? ""));
      if (!leave) throw new Error(explainRefusal(tool, session));
      if (
        leave === "asks" &&
        !(await requests.ask(threadId ?? "", tool.name, params.arguments ?? {}, mcpReq.signal))
      )
        throw new Error(`The user did not allow ${tool.name}.`);
      const result = await tool.call(params.arguments ?? {}, {
        threadId,
        signal: mcpReq.signal,
        guestFilesOnly: !maySeeIgnoredFiles(session),
      });
      return {
        content: [{ type: "text", text: tool.answersInText ? String(result) : JSON.stringify(result) }],
        ...(isJsonObject(result) && { structuredContent: result }),
      };
    } catch (error) {
      return { content: [{ type: "text", text: messageOf(error) }], isError: true };
    }
  });

  return server;
}

function leaveFor(
  tool: Tool & Delegating,
  session: Session,
  caller: Thread | undefined,
): Tool["unlessFullAccess"] {
  if (tool.access === "read" || mayWrite(session, caller) || (tool.delegates && mayDelegate(session, caller)))
    return "runs";
  // A token with a mode of its own is held to that, and a sandbox has no way out.
  const asksFirst =
    session.mode === null && caller?.status === "active" && !caller.plan && caller.mode !== "sandboxed";
  return asksFirst ? tool.unlessFullAccess : undefined;
}

function explainRefusal({ name }: Tool, { mode }: Session): string {
  if (mode === "sandboxed")
    return `${name} makes changes outside your sandbox, or Plan mode is on. Ask the user to do it.`;
  return mode === null || mode === "full-access"
    ? `${name} makes changes, so it runs only in a thread set to Full access and not in Plan mode. Ask the user to change that.`
    : `${name} makes changes, so it needs Full access, and this agent's token has the ${mode} mode.`;
}
