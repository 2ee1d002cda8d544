import { once } from "node:events";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { runPlugin } from "../support/plugins.ts";
import { startBridge } from "../support/vitest.ts";

// The others need resources, prompts, logging, sampling or results that are not text, and Trestle offers none of those.
const SCENARIOS = [
  "server-initialize",
  "ping",
  "tools-list",
  "tools-call-simple-text",
  "tools-call-error",
  "json-schema-2020-12",
  "server-sse-multiple-streams",
];

const TOOLS = `
  const tool = (name, handler, schema) =>
    api.mcp.registerTool({ name, description: name, access: "read", inputSchema: { type: "object", ...schema } }, handler);
  tool("test_simple_text", () => "Some text");
  tool("test_error_handling", () => { throw new Error("It failed on purpose"); });
  tool("json_schema_2020_12_tool", () => null, {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    $defs: { address: { type: "object", properties: { city: { type: "string" } } } },
    properties: { address: { $ref: "#/$defs/address" } },
    additionalProperties: false,
  });`;

/** The suite can send no token and knows its tools by fixed names, so this adds the one and the others' prefix. */
async function startAdapter(bridge) {
  const { token } = await bridge.api.access.createToken.mutate({ role: "agent" });
  const server = createServer(async (incoming, outgoing) => {
    const body = (await text(incoming)).replace('"name":"test_', '"name":"plg_suite_test_');
    const headers = {
      ...incoming.headers,
      authorization: `Bearer ${token}`,
      "content-length": Buffer.byteLength(body),
    };
    const forwarded = request(`${bridge.url}/mcp`, { method: incoming.method, headers }, async (answer) => {
      const { "content-length": _, ...kept } = answer.headers;
      outgoing.writeHead(answer.statusCode, kept).flushHeaders();
      answer.on("data", (chunk) => outgoing.write(`${chunk}`.replaceAll("plg_suite_", "")));
      answer.on("close", () => outgoing.end());
    });
    forwarded.on("error", () => outgoing.destroy()).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/mcp`;
}

async function runScenario(scenario) {
  const bridge = await startBridge();
  await runPlugin(bridge, "suite", { server: TOOLS });
  const suite = join(import.meta.dirname, "node_modules/.bin/conformance");
  const args = [suite, "server", "--url", await startAdapter(bridge), "--scenario", scenario];
  const { all } = await execa(process.execPath, args, {
    cwd: bridge.folder,
    env: bridge.env,
    extendEnv: false,
    all: true,
    reject: false,
  });
  return all;
}

test.each(SCENARIOS)("%s", async (scenario) => {
  expect(await runScenario(scenario)).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed/);
});

// The scenario is meant for servers with no authentication. Its second check fails, since it wants a page on localhost
// let in, and an agent's token works from no page.
test("the first check of dns-rebinding-protection", async () => {
  expect(await runScenario("dns-rebinding-protection")).toMatch(/localhost-host-rebinding-rejected.*SUCCESS/);
});
