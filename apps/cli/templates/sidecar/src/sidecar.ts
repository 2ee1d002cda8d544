import { readdir } from "node:fs/promises";
import { ErrorCode, host, RpcError, serve } from "@trestle/plugin-sdk/sidecar";
import manifest from "../planeai-plugin.json" with { type: "json" };

export interface Survey {
  branch: string;
  entries: number;
}

serve({
  manifest,
  methods: {
    async survey(params): Promise<Survey> {
      const { sessionId } = Object(params);
      if (typeof sessionId !== "string")
        throw new RpcError(ErrorCode.invalidParams, '"sessionId" must be a string.');
      // Each callback needs its capability in the manifest.
      const place = await host.call("sessions.repositoryContext", { session_id: sessionId });
      const names = await readdir(place.working_tree_path);
      return { branch: place.branch, entries: names.filter((name) => name !== ".git").length };
    },
  },
});
