import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import type { ServerResponse } from "node:http";
import { join, relative } from "node:path";
import { pipeline } from "node:stream/promises";
import { locate } from "@trestle/plugin-host/formats/common/paths";
import type { PluginHost } from "@trestle/plugin-host/host/host";
import { Refusal } from "@trestle/protocol/refusal";
import { lookup } from "mrmime";
import type { Route } from "../http/route.ts";

const reader = { access: "read", concerns: "environment" } as const;

export const pluginRoutes = (plugins: PluginHost): Route[] => [
  {
    method: "PUT",
    path: "/api/plugin-uploads/:uploadId/:index",
    requires: { access: "owner", concerns: "environment" },
    async handle({ request, response, parameters: { uploadId = "", index } }) {
      const size = Number(request.headers["content-length"]);
      await plugins.uploads.receive(uploadId, Number(index), size, request);
      response.writeHead(204).end();
    },
  },
  {
    method: "GET",
    path: "/api/plugins/:id/web.js",
    requires: reader,
    async handle({ response, parameters: { id = "" } }) {
      const { root, web, name } = plugins.require(id).whileRunning();
      if (web === null) throw new Refusal("NOT_FOUND", `${name} has no web half.`);
      await sendFile(response, root, relative(root, web));
    },
  },
  {
    method: "GET",
    path: "/api/plugins/:id/ui/*entrypoint",
    requires: { access: "owner", concerns: "environment" },
    async handle({ response, parameters: { id = "", entrypoint = "" } }) {
      const { root, entries, sidecar, name } = plugins.require(id).whileRunning();
      if (!sidecar || !entries.includes(join(root, entrypoint), 1))
        throw new Refusal("NOT_FOUND", `${name} declares no UI at "${entrypoint}".`);
      await sendFile(response, root, entrypoint);
    },
  },
  {
    method: "GET",
    path: "/api/plugins/:id/assets/*name",
    requires: reader,
    async handle({ response, parameters: { id = "", name = "" } }) {
      const { root, web } = plugins.require(id).whileRunning();
      const assets = await locate(root, "assets");
      if (web === null || "problem" in assets)
        throw new Refusal("NOT_FOUND", "This plugin serves no assets.");
      await sendFile(response, join(root, "assets"), name);
    },
  },
];

async function sendFile(response: ServerResponse, folder: string, path: string): Promise<void> {
  const found = await locate(folder, path);
  if ("problem" in found || !(await stat(found.real)).isFile()) {
    throw new Refusal("NOT_FOUND", `The plugin has no file "${path}".`);
  }
  response.writeHead(200, {
    "content-type": lookup(path) ?? "application/octet-stream",
    "cache-control": "no-store",
    "content-security-policy": "sandbox; default-src 'none'",
  });
  await pipeline(createReadStream(found.real), response);
}
