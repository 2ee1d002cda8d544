import { join } from "node:path";
import { ErrorCode, type Method, RpcError, serve } from "@trestle/plugin-sdk/sidecar";
import { z } from "zod";
import manifest from "../../planeai-plugin.json" with { type: "json" };
import { LIMITS, type Methods, type Schedule } from "../model.ts";
import { addDueRuns, addRun, advanceRuns } from "./runs.ts";
import { Store } from "./store.ts";
import { nextRun } from "./timing.ts";

const filled = (name: string, most: number): z.ZodString =>
  z
    .string()
    .trim()
    .min(1, `Fill in the ${name}.`)
    .max(most, `The ${name} can have at most ${most} characters.`);

const ById = z.object({ id: z.string().regex(/^[\w-]{1,64}$/) });
const Timing = z.object({ cron: filled("cron expression", 100), timeZone: filled("time zone", 64) });
const Draft = z.object({
  ...ById.shape,
  ...Timing.shape,
  name: filled("name", LIMITS.nameCharacters),
  prompt: filled("prompt", LIMITS.promptCharacters),
  projectPath: z.string().min(1).max(4096),
  provider: z.string().max(256).nullable().default(null),
  fullAccess: z.boolean().default(false),
  sandboxed: z.boolean().optional(),
});

let opened: Store | undefined;

/** Read on first use, so that a damaged file is explained in the dialog and is never written over. */
function store(): Store {
  opened ??= new Store(join(process.env.PLANEAI_PLUGIN_DATA_DIR ?? ".", "schedules.json"));
  return opened;
}

function refuse(problem: string): never {
  throw new RpcError(ErrorCode.invalidParams, problem);
}

function method<Params>(schema: z.ZodType<Params>, handle: (params: Params) => unknown): Method {
  return (params) => {
    const { success, data, error } = schema.safeParse(params);
    if (success) return handle(data);
    // Our own messages are sentences that name their field.
    const lines = error.issues.map(({ path, message }) =>
      message.endsWith(".") ? message : `${path.join(".") || "params"}: ${message}`,
    );
    return refuse(lines.join("\n"));
  };
}

const find = (id: string): Schedule =>
  store().schedules.find((schedule) => schedule.id === id) ?? refuse("That schedule has been deleted.");

const methods: Record<keyof Methods | "tick", Method> = {
  list: () => store().schedules.map(({ prompt: _, ...summary }) => summary),
  get: method(ById, ({ id }) => find(id)),
  preview: method(Timing, (timing) => nextRun(timing, Date.now())),

  save: method(Draft, (draft) => {
    const { schedules } = store();
    const nextAt = nextRun(draft, Date.now());
    const earlier = schedules.find(({ id }) => id === draft.id);
    if (earlier) Object.assign(earlier, draft, { nextAt: earlier.nextAt === null ? null : nextAt });
    else if (schedules.length < LIMITS.schedules) schedules.push({ ...draft, nextAt });
    else refuse(`There can be at most ${LIMITS.schedules} schedules. Delete one first.`);
    store().save();
  }),

  remove: method(ById, ({ id }) => {
    store().schedules = store().schedules.filter((schedule) => schedule.id !== id);
    store().save();
  }),

  setPaused: method(ById.extend({ paused: z.boolean() }), ({ id, paused }) => {
    const schedule = find(id);
    schedule.nextAt = paused ? null : nextRun(schedule, Date.now());
    store().save();
  }),

  runNow: method(ById, async ({ id }) => {
    await advanceRuns(store());
    addRun(store(), find(id), Date.now());
    store().save();
    await advanceRuns(store());
  }),

  async history() {
    await advanceRuns(store());
    return store()
      .runs.slice(0, LIMITS.runs)
      .map(({ request: _, ...run }) => run);
  },

  async tick() {
    // Earlier runs settle first, since an unfinished one holds back its schedule's next.
    const steps = [await advanceRuns(store()), addDueRuns(store(), Date.now()), await advanceRuns(store())];
    return { changed: steps.includes(true) };
  },
};

serve({ manifest, methods });
