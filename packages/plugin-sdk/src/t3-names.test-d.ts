// The type checker runs this file: it is written as a plugin for T3 Code's own SDK would be.
import { type AtomContext, make, type Registry } from "./atom.ts";
import {
  definePlugin,
  type JsonObject,
  type JsonValue,
  type PluginLogger,
  type PluginMcpTool,
  type PluginMcpToolHandler,
  type PluginRpcAccess,
  type PluginRpcContext,
  type PluginRpcHandler,
} from "./server.ts";
import { t3PluginWeb } from "./vite.ts";
import {
  defineWebPlugin,
  type WebPluginCommand,
  type WebPluginComponent,
  type WebPluginNode,
  type WebPluginRightPanel,
} from "./web.ts";

const inputSchema = { type: "object", properties: {} };
const access: PluginRpcAccess = "read";
const tool: PluginMcpTool = { name: "count", description: "Counts", inputSchema, access };
const count: PluginMcpToolHandler = (_input, { threadId }): JsonObject => ({ threadId });
const who: PluginRpcHandler = (_input, context: PluginRpcContext): JsonValue => context.access;

definePlugin({
  activate({ mcp, rpc, log }) {
    (log satisfies PluginLogger).info("Started");
    mcp.registerTool(tool, count);
    rpc.register("who", who, { access });
  },
});

const Panel: WebPluginComponent<{ threadId: string }> = ({ threadId }): WebPluginNode => threadId;
const panel: WebPluginRightPanel = { name: "main", title: "Main", component: Panel };
const command: WebPluginCommand = { id: "go", title: "Go", run() {} };

defineWebPlugin({
  activate({ rightPanel, commands }) {
    rightPanel.register(panel);
    commands.register(command);
  },
});

const base = make(1);
make((get: AtomContext) => get(base) + (get satisfies Pick<Registry, "get">).get(base));
t3PluginWeb();
