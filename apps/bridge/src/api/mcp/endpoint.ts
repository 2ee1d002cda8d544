import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import {
  createMcpHandler,
  isInitializeRequest,
  type McpHttpHandler,
  type Server,
  WebStandardStreamableHTTPServerTransport as Transport,
} from "@modelcontextprotocol/server";
import type { PluginHost } from "@trestle/plugin-host/host/host";
import type { Session } from "@trestle/protocol/access";
import type { ToolRequests } from "../../features/plugins/tool-requests.ts";
import type { Logger } from "../../platform/log.ts";
import type { Access } from "../../records/sessions/access.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { BuiltIn } from "./built-in.ts";
import { createToolServer } from "./tools.ts";

/** Clients often leave without saying so. Past this many for one token, the one unused for longest is closed. */
const MOST_CONNECTIONS = 32;
/** Tells the sessions that this bridge began from those of an earlier one. */
const ID_PREFIX = `${randomUUID()}.`;

/** All of one token's MCP clients. */
interface Agent {
  /** Serves the protocol versions that have no sessions, and older clients that never began one. */
  stateless: McpHttpHandler;
  /** Older versions need a session to hear of changed tools, and to cancel a call. */
  connections: Map<string, { server: Server; transport: Transport }>;
}

/** `/mcp`, over Streamable HTTP. */
export class McpEndpoint {
  private readonly agents = new Map<string, Agent>();
  private announced: string;

  constructor(
    private readonly builtIns: BuiltIn[],
    access: Access,
    private readonly plugins: PluginHost,
    private readonly requests: ToolRequests,
    private readonly threads: Threads,
    private readonly log: Logger,
  ) {
    this.announced = this.toolsNow();
    plugins.changes.listen(() => this.announceChanges());
    access.revoked.listen((sessionId) => this.disconnect(sessionId));
  }

  handle(request: IncomingMessage, response: ServerResponse, session: Session): Promise<void> {
    const onerror = (error: Error): void => this.log.warn({ err: error }, "MCP request failed");
    return toNodeHandler({ fetch: (incoming) => this.route(incoming, session) }, { onerror })(
      request,
      response,
    );
  }

  private async route(request: Request, session: Session): Promise<Response> {
    const { stateless, connections } = this.agentFor(session);
    const connectionId = request.headers.get("mcp-session-id");
    if (connectionId === null) {
      const body: unknown = await request
        .clone()
        .json()
        .catch(() => null);
      return isInitializeRequest(body) ? this.connect(request, session) : stateless.fetch(request);
    }
    // A thread's agent outlives the bridge, and not every one begins a new session when it is told to.
    if (session.threadId !== null && !connections.has(connectionId) && !connectionId.startsWith(ID_PREFIX))
      await (await this.connect(initializeFor(request), session, connectionId)).text();
    const connection = connections.get(connectionId);
    if (!connection) {
      const error = { code: -32001, message: "This MCP session has ended. Initialize a new one." };
      return Response.json({ jsonrpc: "2.0", id: null, error }, { status: 404 });
    }
    connections.delete(connectionId);
    connections.set(connectionId, connection);
    return connection.transport.handleRequest(request);
  }

  private async connect(
    request: Request,
    session: Session,
    id: string = ID_PREFIX + randomUUID(),
  ): Promise<Response> {
    const { connections } = this.agentFor(session);
    const server = this.serverFor(session);
    const transport = new Transport({ sessionIdGenerator: () => id });
    server.onclose = () => connections.delete(id);
    await server.connect(transport);
    if (connections.size >= MOST_CONNECTIONS) await connections.values().next().value?.server.close();
    connections.set(id, { server, transport });
    return transport.handleRequest(request);
  }

  private agentFor(session: Session): Agent {
    const agent = this.agents.get(session.id) ?? {
      stateless: createMcpHandler(() => this.serverFor(session)),
      connections: new Map(),
    };
    this.agents.set(session.id, agent);
    return agent;
  }

  private serverFor(session: Session): Server {
    return createToolServer(this.builtIns, this.plugins, this.requests, this.threads, session);
  }

  private toolsNow(): string {
    return JSON.stringify(this.plugins.tools());
  }

  private announceChanges(): void {
    const tools = this.toolsNow();
    if (tools === this.announced) return;
    this.announced = tools;
    for (const { stateless, connections } of this.agents.values()) {
      stateless.notify.toolsChanged();
      // One that has left cannot be told.
      for (const { server } of connections.values()) server.sendToolListChanged().catch(() => {});
    }
  }

  /** Closing aborts the calls in flight. */
  private disconnect(sessionId: string): void {
    const agent = this.agents.get(sessionId);
    this.agents.delete(sessionId);
    if (!agent) return;
    const servers = [...agent.connections.values()].map(({ server }) => server);
    void Promise.allSettled([agent.stateless, ...servers].map((server) => server.close()));
  }
}

/** The request with which this one's client would have begun. */
function initializeFor({ url, headers }: Request): Request {
  const protocolVersion = headers.get("mcp-protocol-version") ?? "2025-03-26";
  const params = { protocolVersion, capabilities: {}, clientInfo: { name: "resumed", version: "0" } };
  return new Request(url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: "resume", method: "initialize", params }),
  });
}
