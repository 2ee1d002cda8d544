import { definePlugin } from "@trestle/plugin-sdk/server";
import { reportOn, whoChanges } from "./answers.ts";
import { Radar } from "./radar.ts";
import type { RadarRpc } from "./rpc.ts";

export default definePlugin<RadarRpc>({
  async activate(api) {
    const { trestle } = api;
    if (!trestle) throw new Error("Conflict radar needs Trestle, which tells it about threads.");
    const radar = new Radar(api, trestle);
    await radar.open();

    trestle.on("turn-ended", ({ project_id }) => radar.fresh(project_id));
    trestle.on("files-changed", ({ project_id }) => radar.fresh(project_id));
    trestle.on("thread", ({ type, project_id }) => type === "status_changed" && radar.fresh(project_id));

    // Its marks last only while it runs, and it may have been started because threads have changes already.
    const catchUp = async (): Promise<void> => {
      for (const projectId of await radar.projectsAtWork()) await radar.fresh(projectId);
    };
    catchUp().catch((error: unknown) => api.log.warn(`The first scan failed: ${error}`));

    api.rpc.register(
      "report",
      async (input, { access }) => {
        if (typeof input?.threadId !== "string") throw new TypeError('"threadId" must be a string.');
        const projectId = await radar.projectOf(input.threadId);
        const canCheck = access === "write";
        const again = input.fresh === true && canCheck;
        const found = await (again ? radar.fresh(projectId) : radar.recent(projectId));
        return { projectId, canCheck, ...reportOn(input.threadId, found) };
      },
      { access: "read" },
    );

    api.mcp.registerTool(
      {
        name: "who_changes",
        description:
          "Lists the other threads that are changing a file or folder, uncommitted work included, and whether that conflicts with your changes. Ask before a large edit to shared code.",
        inputSchema: {
          type: "object",
          properties: {
            path: { type: "string", description: "Relative to your working folder, or absolute." },
          },
          required: ["path"],
        },
        access: "read",
      },
      async ({ path }, { threadId }) => {
        if (typeof path !== "string") throw new TypeError('"path" must be a string.');
        const projects = threadId === null ? await radar.projectsAtWork() : [await radar.projectOf(threadId)];
        const scans = await Promise.all(projects.map((projectId) => radar.fresh(projectId)));
        return {
          threads: scans.flatMap((found) => whoChanges(path, threadId, found)),
          unchecked: scans.flatMap(({ unchecked }) =>
            unchecked.map(({ thread, problem }) => `${thread.title}: ${problem}`),
          ),
        };
      },
    );
  },
});
