// Trestle's own members. They are in Trestle's words, whichever format asks.
import { LIMITS } from "@trestle/protocol/limits";
import { messageOf } from "@trestle/protocol/refusal";
import { FilePath } from "@trestle/protocol/review";
import { BranchName, Mode, Title } from "@trestle/protocol/thread";
import { z } from "zod";
import type { Member, Registration } from "../../../model/registrations.ts";
import { dueAfter } from "../../../model/timing.ts";
import { register, unregister } from "../../../operations/registrations.ts";
import { operations } from "../../../operations/table.ts";
import { type Call, call } from "./call.ts";
import { filledText, text } from "./params.ts";

const Id = filledText(256);
const Name = z
  .string()
  .regex(/^[a-z0-9][a-z0-9-]{0,30}$/, "must be up to 31 lowercase letters, digits and hyphens");
const Prompt = filledText(LIMITS.pluginPromptCharacters);
const Handler = z.strictObject({ handler: Id });
const About = z.strictObject({ threadId: Id });
const Keyed = About.extend({ idempotencyKey: Id.optional() });

const Schedule = Handler.extend({
  name: Name,
  everyMs: z.int().min(1000).optional(),
  cron: z
    .string()
    .regex(/^\S+( +\S+){4}$/, "must have five fields")
    .optional(),
  timeZone: filledText(100).optional(),
}).transform(({ handler, name, everyMs, cron, timeZone }, context) => {
  try {
    if ((everyMs === undefined) === (cron === undefined)) throw new Error('needs either "everyMs" or "cron"');
    const schedule = { handler, name, ...(everyMs ? { everyMs } : { cron: cron ?? "", timeZone }) };
    dueAfter(schedule, Date.now());
    return schedule;
  } catch (error) {
    context.addIssue(messageOf(error));
    return z.NEVER;
  }
});

const OPTIONS: Record<Member, z.ZodType<{ handler: string }>> = {
  "turns.afterRunCompleted": Handler,
  "turns.beforeDispatch": Handler,
  "turns.onRuntimeRequest": Handler,
  "turns.onAlwaysAllow": Handler,
  "threads.onAttention": Handler,
  "slashCommands.register": Handler.extend({
    name: Name,
    description: filledText(200),
    hint: text(80).optional(),
  }),
  "agents.addInstructions": Handler.extend({ text: filledText(8000), projectId: Id.optional() }),
  "providers.registerAcpAgent": Handler.extend({
    id: Name,
    label: filledText(60),
    command: filledText(4096),
    args: z.array(text(4096)).max(64).optional(),
    env: z.record(z.string().regex(/^[A-Za-z_]\w*$/), text(4096)).optional(),
  }),
  schedule: Schedule,
  "http.route": Handler.extend({ path: Name, secret: z.string().min(16).max(256) }),
};

const asItIs = (output: unknown): unknown => output ?? null;

export const registrationCalls: Record<string, Call> = {
  ...Object.fromEntries(
    (Object.keys(OPTIONS) as Member[]).map((member) => {
      const schema = OPTIONS[member].transform((options) => ({ ...options, member }) as Registration);
      return [member, call(register(member), schema, asItIs)];
    }),
  ),
  unregister: call(unregister, Handler, asItIs),
};

const Listing = z.strictObject({
  projectId: Id.optional(),
  archived: z.boolean().optional(),
  offset: z.int().min(0).optional(),
  limit: z.int().min(1).max(1000).optional(),
});

const Creation = z.strictObject({
  idempotencyKey: Id.optional(),
  projectId: Id,
  prompt: Prompt.optional(),
  title: Title.optional(),
  provider: Id.optional(),
  mode: Mode.optional(),
  model: filledText(200).optional(),
  baseBranch: BranchName.optional(),
  worktree: z.boolean().optional(),
});

const turn = z.int().optional();
const level = z.enum(["info", "warning", "error"]).optional();

export const controlCalls: Record<string, Call> = {
  "threads.list": call(
    operations.findThreads,
    Listing.nullable().transform((given) => given ?? {}),
    asItIs,
  ),
  "threads.get": call(operations.findThread, About, asItIs),
  "threads.transcript": call(operations.readTranscript, About.extend({ before: z.int().optional() }), asItIs),
  "threads.diff": call(operations.readDiff, About.extend({ turn, path: FilePath.optional() }), asItIs),
  "threads.check": call(operations.readCheck, About, asItIs),
  "threads.create": call(operations.createThread, Creation, asItIs),
  "threads.sendMessage": call(
    operations.sendMessage,
    Keyed.extend({ text: Prompt, steer: z.boolean().optional() }),
    asItIs,
  ),
  "threads.interrupt": call(operations.interruptThread, Keyed.extend({ turn }), asItIs),
  "threads.archive": call(operations.archiveThread, Keyed, asItIs),
  "threads.notify": call(operations.notifyThread, Keyed.extend({ message: filledText(1000), level }), asItIs),
};
