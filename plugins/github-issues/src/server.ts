import { defineTrestlePlugin } from "@trestle/plugin-sdk/server";
import type { IssuesRpc } from "./rpc.ts";
import { Tracker } from "./tracker.ts";

const SYNC_MS = 5 * 60_000;

export default defineTrestlePlugin<IssuesRpc>({
  activate(api) {
    const tracker = new Tracker(api);
    // Issues may be private, so none of this is for guests.
    const forOwners = { access: "write" } as const;
    api.rpc.register("projects", () => tracker.projects(), forOwners);
    api.rpc.register("list", ({ projectId }) => tracker.list(projectId), forOwners);
    api.rpc.register("sync", () => tracker.sync(), forOwners);
    api.rpc.register("import", ({ projectId, number }) => tracker.import(projectId, number), forOwners);
    api.schedule({ name: "sync", everyMs: SYNC_MS }, () => tracker.sync());
    api.trestle.on("task", async ({ type, task_key, status }) => {
      if (type === "deleted") await tracker.follow(task_key, "deleted");
      else if (type === "status_changed" && status === "done") await tracker.follow(task_key, "done");
    });
    const keepSynced = async (): Promise<void> => {
      await tracker.sync();
      for await (const _ of api.settings.changes()) await tracker.sync();
    };
    keepSynced().catch((error: unknown) => api.log.warn(`The sync failed: ${error}`));
  },
});
