import type { PluginHost } from "@trestle/plugin-host/host/host";
import type { Session } from "@trestle/protocol/access";
import type { PluginLook, PluginSettings } from "@trestle/protocol/plugin";
import { Refusal } from "@trestle/protocol/refusal";
import { PluginConfinement } from "@trestle/protocol/sandbox";
import type { HomePaths } from "@trestle/system/home";
import { z } from "zod";
import { refuseOwnPaths } from "../../features/setup/grants.ts";
import { resolveFolder } from "../../platform/folders.ts";
import type { UserPrograms } from "../../runtime/user-programs.ts";
import { pluginFor } from "../access/redact.ts";
import { liveList } from "../trpc/live-list.ts";
import { procedure, router } from "../trpc/trpc.ts";

const ById = z.object({ id: z.string().max(100) });
const ByPath = z.object({ path: z.string().max(4096) });
const ByUpload = z.object({ uploadId: z.string() });
const Name = z.string().max(200);

// A plugin's data may be about any thread, so a guest of one thread gets none of this.
const anyReader = procedure("read", "environment");
const anyOwner = procedure("owner", "environment");
const reader = anyReader.input(ById);
const owner = anyOwner.input(ById);

export const pluginsRouter = (paths: HomePaths, plugins: PluginHost, programs: UserPrograms) =>
  router({
    list: anyReader.query(({ ctx }) => plugins.list().map((row) => pluginFor(ctx.session, row))),
    watch: procedure("read", "filtered").subscription(async function* ({ ctx: { session }, signal }) {
      for await (const update of liveList(plugins, () => session.threadId === null, signal))
        yield { ...update, rows: update.rows.map((row) => pluginFor(session, row)) };
    }),

    discover: anyOwner.query(async () =>
      (await import("../../features/plugins/discover.ts")).discover(programs),
    ),
    /** `path` may also be a git URL. */
    install: anyOwner
      .input(ByPath)
      .mutation(async ({ input }) =>
        (await import("../../features/plugins/sources.ts")).installFrom(plugins, programs, input.path),
      ),
    link: anyOwner.input(ByPath).mutation(async ({ input }) => plugins.link(await resolveFolder(input.path))),
    beginUpload: anyOwner
      .input(
        z.object({ name: Name, files: z.array(z.object({ path: z.string(), size: z.int().nonnegative() })) }),
      )
      .mutation(({ input }) => plugins.uploads.begin(input.name, input.files)),
    finishUpload: anyOwner
      .input(ByUpload)
      .mutation(({ input }) => plugins.uploads.finish(input.uploadId, (source) => plugins.install(source))),
    cancelUpload: anyOwner.input(ByUpload).mutation(({ input }) => plugins.uploads.cancel(input.uploadId)),

    enable: owner.mutation(({ input }) => plugins.enable(input.id)),
    disable: owner.mutation(({ input }) => plugins.disable(input.id)),
    reload: owner.mutation(({ input }) => plugins.reload(input.id)),
    /** The row, once the plugin's folder has been read. */
    read: owner.query(async ({ input }) => {
      await plugins.read(input.id);
      return plugins.require(input.id).row;
    }),
    lookForSandbox: anyOwner.mutation(() => plugins.lookForSandbox()),
    confine: owner
      .input(z.object({ confinement: PluginConfinement.nullable() }))
      .mutation(({ input: { id, confinement } }) => {
        if (confinement && !confinement.all) refuseOwnPaths(paths, confinement);
        return plugins.confine(id, confinement);
      }),
    rollBack: owner
      .input(z.object({ to: Name.optional() }))
      .mutation(({ input }) => plugins.rollBack(input.id, input.to)),
    reportUiStart: owner
      .input(z.object({ revision: Name, failure: z.string().nullable() }))
      .mutation(({ input }) => plugins.reportUiStart(input.id, input.revision, input.failure)),
    remove: owner.mutation(({ input }) => plugins.remove(input.id)),

    log: owner.query(({ input }) => plugins.require(input.id).log.list()),
    followLog: owner.subscription(({ input, signal }) => plugins.require(input.id).log.follow(signal)),
    /** For what goes wrong in a plugin's UI, which only a browser sees. */
    addToLog: owner
      .input(z.object({ level: z.enum(["info", "warn", "error"]), text: z.string().max(20_000) }))
      .mutation(({ input }) => plugins.require(input.id).log.add(input.level, input.text)),

    settings: reader.query(({ ctx, input }) => readSettings(plugins, ctx.session, input.id)),
    watchSettings: reader.subscription(async function* ({ ctx, input, signal }) {
      for await (const _ of plugins.require(input.id).settings.changes.follow(signal))
        yield await readSettings(plugins, ctx.session, input.id);
    }),
    saveSettings: owner
      .input(z.object({ patch: z.record(z.string(), z.unknown()) }))
      .mutation(async ({ ctx, input }) => {
        await readSettings(plugins, ctx.session, input.id);
        plugins.require(input.id).settings.save(input.patch);
        return readSettings(plugins, ctx.session, input.id);
      }),

    look: reader.query(({ input }): PluginLook => plugins.require(input.id).whileRunning().look),
    invoke: reader
      .input(z.object({ method: Name, input: z.unknown().optional() }))
      .mutation(({ ctx, input }) => {
        const access = ctx.session.role === "owner" ? "write" : "read";
        return plugins.require(input.id).call(input.method, input.input, { access, signal: ctx.peer.gone });
      }),
    /** Batches of values, each as JSON text. */
    follow: reader
      .input(z.object({ channel: Name }))
      .subscription(({ input, signal }) => plugins.require(input.id).channels.follow(input.channel, signal)),
  });

/** Only the schema says which settings are secret, so there are none to see or change without it. */
async function readSettings(plugins: PluginHost, session: Session, id: string): Promise<PluginSettings> {
  const plugin = plugins.require(id);
  if (plugin.row.format === "planeai" && session.role !== "owner")
    throw new Refusal("FORBIDDEN", "This format marks no setting as secret, so a guest can read none.");
  if (!plugin.description) await plugins.read(id);
  if (plugin.description) return plugin.settings.forClient();
  throw new Refusal(
    "PRECONDITION_FAILED",
    `Its settings wait until the plugin can be read. ${pluginFor(session, plugin.row).error}`,
  );
}
