import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { onTestFinished } from "vitest";

/** The official MCP client, with an agent's token. `call` gives a tool's result, or throws its error. */
export async function outsideAgent(bridge, mode, options) {
  const { token } = await bridge.api.access.createToken.mutate({ role: "agent", mode });
  const client = new Client({ name: "test", version: "1" }, options);
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${bridge.url}/mcp`), { requestInit }));
  onTestFinished(() => client.close());
  const call = async (name, input = {}) => {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
    if (isError) throw new Error(content[0].text);
    return structuredContent ?? JSON.parse(content[0].text);
  };
  return { call, client };
}
