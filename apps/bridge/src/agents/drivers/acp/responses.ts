import { z } from "zod";

// The ACP library validates what an agent asks of us, but not what it answers.

const flag = z.boolean().catch(false);
const description = z.string().nullable().catch(null);

export const Capabilities = z.object({
  loadSession: flag,
  promptCapabilities: z
    .object({ image: flag, embeddedContext: flag })
    .catch({ image: false, embeddedContext: false }),
  mcpCapabilities: z.object({ http: flag }).catch({ http: false }),
  sessionCapabilities: z.object({ resume: z.object({}).nullish() }).catch({}),
});
export type Capabilities = z.infer<typeof Capabilities>;

const SelectValue = z
  .object({ value: z.string(), name: z.string(), description })
  .transform(({ value, name, description }) => ({ id: value, label: name, description }));

const SelectGroup = z.object({ options: z.array(SelectValue) }).transform((group) => group.options);

const SelectOption = z.object({
  id: z.string(),
  category: z.string().nullish(),
  currentValue: z.string(),
  options: z.array(z.union([SelectValue, SelectGroup])).transform((entries) => entries.flat()),
});

/** Options of other types than a selection are left out. */
export const ConfigOptions = z
  .array(SelectOption.nullable().catch(null))
  .transform((options) => options.filter((option) => option !== null));
export type ConfigOptions = z.infer<typeof ConfigOptions>;

export const SessionState = z.object({
  configOptions: ConfigOptions.nullish(),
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
export type SessionState = z.infer<typeof SessionState>;

export const NewSession = SessionState.extend({ sessionId: z.string() });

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
