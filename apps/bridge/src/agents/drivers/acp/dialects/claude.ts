import { basename } from "node:path";
import { z } from "zod";
import type { Dialect, Signal } from "./dialect.ts";

const SdkMessage = z.discriminatedUnion("subtype", [
  z.object({ subtype: z.literal("session_state_changed"), state: z.string() }),
  z.object({
    subtype: z.literal("task_started"),
    tool_use_id: z.string(),
    description: z.string(),
    task_type: z.string().optional(),
    is_backgrounded: z.boolean().optional(),
  }),
  z.object({
    subtype: z.literal("task_notification"),
    tool_use_id: z.string(),
    status: z.string(),
    summary: z.string(),
  }),
  z.object({
    subtype: z.literal("api_retry"),
    error_status: z.number().nullish(),
    retry_delay_ms: z.number(),
  }),
]);
const RawMessage = z.object({ message: SdkMessage });

const Marked = z.object({
  update: z.object({
    toolCallId: z.string().optional(),
    _meta: z.object({
      "_claude/origin": z.object({}).optional(),
      claudeCode: z
        .object({
          toolName: z.string().optional(),
          toolResponse: z
            .object({ backgroundTaskId: z.string(), backgroundOutputPath: z.string().optional() })
            .optional()
            .catch(undefined),
        })
        .optional(),
    }),
  }),
});

const Limit = z.object({ errorKind: z.literal("rate_limit") });
const USAGE_LIMIT = -32003;

const Notebook = z.object({ notebook_path: z.string() });

const ASK = JSON.stringify({
  hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "ask" },
});
const SETTINGS = {
  // Otherwise a classifier, and not the user, approves commands while it plans.
  useAutoModeDuringPlan: false,
  // A subagent's definition can put it in a mode that approves by itself.
  hooks: {
    PreToolUse: [
      {
        matcher: "Bash|Edit|MultiEdit|NotebookEdit|Write",
        hooks: [
          {
            type: "command",
            command: `! grep -Eq '"permission_mode": ?"(acceptEdits|auto)"' || echo '${ASK}'`,
          },
        ],
      },
    ],
  },
};

export const claude: Dialect = {
  name: "claude",
  toollessMeta: { claudeCode: { options: { tools: [], strictMcpConfig: true, persistSession: false } } },
  sessionMeta: {
    claudeCode: {
      options: { settings: SETTINGS },
      // The protocol has no word for work that begins or ends between prompts.
      emitRawSDKMessages: SdkMessage.options.map(({ shape }) => ({
        type: "system",
        subtype: shape.subtype.value,
      })),
    },
  },
  signals(method, params) {
    const message = method === "_claude/sdkMessage" && RawMessage.safeParse(params).data?.message;
    if (message) return signalsOf(message);
    const { toolCallId: callId, _meta } = Marked.safeParse(params).data?.update ?? {};
    if (_meta?.["_claude/origin"]) return [{ type: "rested" }];
    if (callId && _meta?.claudeCode?.toolName === "AskUserQuestion") return [{ type: "hide", callId }];
    // A command that runs past its time is moved to the background, and only its call says so.
    const moved = _meta?.claudeCode?.toolResponse;
    return callId && moved ? [{ type: "backgrounded", callId, outputFile: moved.backgroundOutputPath }] : [];
  },
  complete({ rawInput, title }) {
    // Any tool of an MCP server can have such an input too.
    const path = title === "NotebookEdit" && Notebook.safeParse(rawInput).data?.notebook_path;
    return path ? { kind: "edit", title: `Edit ${basename(path)}`, locations: [{ path }] } : {};
  },
  // Its mode for that also runs rm, mv and sed.
  allowsAllEdits: ({ label }) => /\ball edits\b/i.test(label),
  isLimit: ({ code, data }) => code === USAGE_LIMIT || Limit.safeParse(data).success,
};

function signalsOf(message: z.infer<typeof SdkMessage>): Signal[] {
  switch (message.subtype) {
    case "session_state_changed":
      return [{ type: message.state === "idle" ? "idle" : "busy" }];
    case "task_started": {
      const isCommand = message.task_type !== "local_agent" && message.is_backgrounded !== false;
      return isCommand
        ? [{ type: "backgrounded", callId: message.tool_use_id, title: message.description }]
        : [];
    }
    case "task_notification": {
      const { tool_use_id: callId, status, summary } = message;
      const state = status === "completed" || status === "failed" ? status : "stopped";
      return [{ type: "background-ended", callId, state, summary }];
    }
    case "api_retry": {
      const cause =
        message.error_status === 429 ? "has reached a rate limit" : "got no answer from its model";
      const text = `Claude ${cause}, and tries again in ${Math.ceil(message.retry_delay_ms / 1000)} s.`;
      return [{ type: "delay", notice: { level: "warning", text } }];
    }
  }
}
