import type { QuotaMeter } from "@trestle/protocol/provider";
import type { ApprovalOption, PlanStep } from "@trestle/protocol/transcript";
import { z } from "zod";

// What agents send, as far as Trestle uses it. They follow newer and older drafts, so the rest may be anything.

const flag = z.boolean().catch(false);
const description = z.string().nullable().catch(null);

const present = z.object({}).nullish().catch(null).transform(Boolean);
const optional = <Type extends z.ZodType>(type: Type): z.ZodCatch<z.ZodOptional<Type>> =>
  type.optional().catch(undefined);

/** Entries of a type that Trestle does not know are left out. */
const knownOf = <Item>(item: z.ZodType<Item>): z.ZodType<Item[]> =>
  z.array(item.nullable().catch(null)).transform((items) => items.filter((one) => one !== null));

export const Initialized = z
  .object({
    agentInfo: optional(z.object({ name: z.string() })),
    agentCapabilities: optional(
      z.object({
        loadSession: flag,
        promptCapabilities: optional(z.object({ image: flag, embeddedContext: flag })),
        mcpCapabilities: optional(z.object({ http: flag })),
        sessionCapabilities: optional(
          z.object({ resume: present, title: present, fork: present, list: present }),
        ),
        quota: present,
      }),
    ),
    _meta: optional(z.object({ steering: z.object({ supported: flag }) })),
  })
  .transform(({ agentInfo, agentCapabilities: can, _meta }) => ({
    name: agentInfo?.name ?? "",
    capabilities: {
      load: can?.loadSession,
      resume: can?.sessionCapabilities?.resume,
      fork: can?.sessionCapabilities?.fork,
      list: can?.sessionCapabilities?.list,
      title: can?.sessionCapabilities?.title,
      image: can?.promptCapabilities?.image,
      embeddedContext: can?.promptCapabilities?.embeddedContext,
      httpMcp: can?.mcpCapabilities?.http,
      quota: can?.quota,
      steering: _meta?.steering.supported,
    },
  }));
export type Capabilities = Partial<z.infer<typeof Initialized>["capabilities"]>;

const SelectValue = z
  .object({ value: z.string(), name: z.string(), description })
  .transform(({ value, name, description }) => ({ id: value, label: name, description }));

const SelectGroup = z.object({ options: z.array(SelectValue) }).transform((group) => group.options);

const ConfigOption = z.object({
  id: z.string(),
  name: z.string(),
  description,
  category: z.string().nullish(),
  currentValue: z.union([z.string(), z.boolean()]),
  options: z
    .array(z.union([SelectValue, SelectGroup]))
    .default([])
    .transform((entries) => entries.flat()),
});

export const SessionControls = z.object({
  configOptions: knownOf(ConfigOption).nullish(),
  modes: z
    .object({
      currentModeId: z.string(),
      availableModes: z.array(z.object({ id: z.string(), name: z.string() })),
    })
    .nullish(),
  /** Older than config options, and still all that Gemini offers. */
  models: z
    .object({
      currentModelId: z.string(),
      availableModels: z.array(z.object({ modelId: z.string(), name: z.string(), description })),
    })
    .nullish(),
});
export type SessionControls = z.infer<typeof SessionControls>;

export const NewSession = SessionControls.extend({ sessionId: z.string() });

/** Agents differ on whether their `inputTokens` include cached ones, but their totals all do. */
const TurnUsage = z
  .object({ totalTokens: z.int(), outputTokens: z.int().nonnegative() })
  .transform(({ totalTokens, outputTokens: output }) => ({
    input: Math.max(0, totalTokens - output),
    output,
  }));

export const PromptResult = z.object({
  stopReason: z.string(),
  usage: TurnUsage.optional().catch(undefined),
});

export const SteeringResult = z.object({ outcome: z.string() });

export const SessionList = z.object({
  sessions: knownOf(
    z.object({ sessionId: z.string(), title: z.string(), cwd: description, updatedAt: description }),
  ),
  nextCursor: description,
});

/** As milliseconds since 1970. */
export const Moment = z.iso.datetime({ offset: true }).transform(Date.parse);

const Meter = z.object({
  meterId: z.string(),
  label: description,
  usedPercent: z.number().nullable().catch(null),
  resetsAt: Moment.nullable().catch(null),
  status: description,
});

export const Quota = z
  .object({ pools: z.array(z.object({ label: description, meters: knownOf(Meter) })) })
  .transform(({ pools }): QuotaMeter[] =>
    pools.flatMap((pool) =>
      pool.meters.map(({ meterId, label, usedPercent, resetsAt, status }) => ({
        label: [pools.length > 1 && pool.label, label ?? meterId].filter(Boolean).join(": "),
        usedPercent,
        resetsAt,
        exceeded: status === "exceeded",
      })),
    ),
  );

export const Block = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("image"), mimeType: z.string(), data: z.string() }),
  z.object({ type: z.literal("audio") }),
  z.object({ type: z.literal("resource_link"), uri: z.string() }),
  z.object({
    type: z.literal("resource"),
    resource: z.object({ uri: z.string(), text: z.string().optional() }),
  }),
]);
export type Block = z.infer<typeof Block>;

const Diff = z.object({
  type: z.literal("diff"),
  path: z.string(),
  oldText: z.string().nullish(),
  newText: z.string(),
});
export type Diff = z.infer<typeof Diff>;

export const ToolUpdate = z.object({
  toolCallId: z.string(),
  title: z.string().nullish(),
  kind: optional(
    z.enum(["read", "edit", "delete", "move", "search", "execute", "think", "fetch", "switch_mode", "other"]),
  ),
  status: z.enum(["pending", "in_progress", "completed", "failed", "cancelled"]).nullish(),
  content: knownOf(z.union([Diff, z.object({ type: z.literal("content"), content: Block })])).nullish(),
  locations: z.array(z.object({ path: z.string() })).nullish(),
  rawInput: z.unknown().optional(),
  rawOutput: z.unknown().optional(),
  _meta: z.unknown().optional(),
});
export type ToolUpdate = z.infer<typeof ToolUpdate>;

export const Todos = z
  .array(z.object({ content: z.string(), status: z.string() }))
  .transform((entries): PlanStep[] =>
    entries.flatMap(({ content: text, status }) => {
      if (status === "cancelled") return [];
      return { text, status: status === "in_progress" || status === "completed" ? status : "pending" };
    }),
  );

const update = <const Name extends string, Shape extends z.ZodRawShape>(
  names: [Name, ...Name[]],
  shape: Shape,
): z.ZodObject<Shape & { sessionUpdate: z.ZodLiteral<Name> }> =>
  z.object({ ...shape, sessionUpdate: z.literal(names) });

const Update = z.discriminatedUnion("sessionUpdate", [
  update(["agent_message_chunk", "agent_thought_chunk"], { content: Block, messageId: z.string().nullish() }),
  update(["tool_call", "tool_call_update"], ToolUpdate.shape),
  update(["plan"], { entries: Todos }),
  update(["plan_update"], {
    plan: z.union([z.object({ entries: Todos }), z.object({ planId: z.string(), content: z.string() })]),
  }),
  update(["notice"], { severity: z.string(), title: z.string(), description }),
  update(["available_commands_update"], {
    availableCommands: z.array(
      z.object({ name: z.string(), description, input: optional(z.object({ hint: z.string() })) }),
    ),
  }),
  update(["current_mode_update"], { currentModeId: z.string() }),
  update(["config_option_update"], SessionControls.shape),
  update(["session_info_update"], { title: description }),
  update(["usage_update"], {
    used: z.number(),
    size: z.number(),
    cost: z.object({ amount: z.number(), currency: z.string() }).nullish(),
  }),
  update(["compaction_update"], {
    compactionId: z.string(),
    status: z.string(),
    summary: knownOf(Block).nullish(),
  }),
  update(["compaction_summary_chunk"], { compactionId: z.string(), content: Block }),
  update(["subagent_update"], {
    sessionId: z.string(),
    title: description,
    state: z.object({ state: z.string(), stopReason: description }).nullish(),
  }),
  update(["session_message"], { recipientSessionId: description, content: knownOf(Block).nullish() }),
  update(["user_message_chunk"], { content: Block.optional().catch(undefined), messageId: description }),
  // What these say, the transcript has already or does not show.
  update(["session_message_chunk", "plan_removed", "prompt_suggestions_update", "cursor_update"], {}),
]);
export type Update = z.infer<typeof Update>;

export const SessionUpdate = z.object({ sessionId: z.string(), update: Update });

export const PermissionRequest = z.object({
  sessionId: z.string(),
  toolCall: ToolUpdate,
  options: knownOf(
    z
      .object({
        optionId: z.string(),
        name: z.string(),
        kind: z.enum(["allow_once", "allow_always", "reject_once", "reject_always"]),
      })
      .transform(({ optionId, name, kind }): ApprovalOption => ({ id: optionId, label: name, kind })),
  ).catch([]),
});
export type PermissionRequest = z.infer<typeof PermissionRequest>;
