import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type * as acp from "@agentclientprotocol/sdk";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { messageOf } from "@trestle/protocol/refusal";

const WORD_MS = 14;

const OPTIONS: acp.PermissionOption[] = [
  { optionId: "allow", name: "Allow", kind: "allow_once" },
  { optionId: "reject", name: "Reject", kind: "reject_once" },
];

type Call = Omit<acp.ToolCall, "toolCallId">;

/** What the demo's script can do in a turn. The tools really run. */
export class Stage {
  constructor(
    private readonly client: acp.AgentContext,
    private readonly sessionId: string,
    readonly session: acp.NewSessionRequest,
    private readonly signal: AbortSignal,
  ) {}

  async say(
    text: string,
    sessionUpdate: "agent_message_chunk" | "agent_thought_chunk" = "agent_message_chunk",
  ): Promise<void> {
    for (const word of text.split(/(?<=\s)(?=\S)/)) {
      await this.send({ sessionUpdate, content: { type: "text", text: word } });
      await delay(WORD_MS, undefined, { signal: this.signal });
    }
  }

  plan(steps: string[], done: number): Promise<void> {
    const status = (index: number): acp.PlanEntryStatus => {
      if (index === done) return "in_progress";
      return index < done ? "completed" : "pending";
    };
    const entries = steps.map(
      (content, index): acp.PlanEntry => ({ content, priority: "medium", status: status(index) }),
    );
    return this.send({ sessionUpdate: "plan", entries });
  }

  /** Returns whether the tool ran and succeeded. Edits and commands ask first. */
  async tool(call: Call, run: () => Promise<string>): Promise<boolean> {
    const toolCall = { ...call, toolCallId: randomUUID() };
    const finish = async (status: acp.ToolCallStatus, text: string): Promise<boolean> => {
      const content: acp.ToolCallContent[] = text
        ? [{ type: "content", content: { type: "text", text } }]
        : [];
      await this.send({
        sessionUpdate: "tool_call_update",
        toolCallId: toolCall.toolCallId,
        status,
        content,
      });
      return status === "completed";
    };
    await this.send({ sessionUpdate: "tool_call", ...toolCall });
    if (call.kind === "edit" || call.kind === "execute") {
      const request: acp.RequestPermissionRequest = { sessionId: this.sessionId, toolCall, options: OPTIONS };
      const { outcome } = await this.client.request("session/request_permission", request);
      this.signal.throwIfAborted();
      if (outcome.outcome !== "selected" || outcome.optionId !== "allow") return finish("failed", "");
    }
    return run().then(
      (output) => finish("completed", output),
      (error: unknown) => finish("failed", messageOf(error)),
    );
  }

  trestleTool(name: string, input: Record<string, unknown>): Promise<boolean> {
    return this.tool({ title: name, kind: "other", rawInput: input }, async () => {
      const server = this.session.mcpServers.find((candidate) => "url" in candidate);
      if (!server) throw new Error("Trestle offered no MCP server.");
      const headers = Object.fromEntries(server.headers.map((header) => [header.name, header.value]));
      const mcp = new Client({ name: "scripted", version: "1" });
      await mcp.connect(new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers } }));
      const result = await mcp.callTool({ name, arguments: input }).finally(() => mcp.close());
      const text = result.content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
      if (result.isError) throw new Error(text);
      return text;
    });
  }

  private send(update: acp.SessionUpdate): Promise<void> {
    this.signal.throwIfAborted();
    return this.client.notify("session/update", { sessionId: this.sessionId, update });
  }
}
