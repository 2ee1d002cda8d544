import { readFile } from "node:fs/promises";
import sirv, { type RequestHandler } from "sirv";
import { ASSET_OPTIONS } from "../http/app-files.ts";
import type { OpenRoute } from "../http/route.ts";
import { installedPath } from "../installation.ts";

const FRAME_FOLDER = "packages/plugin-frame/dist";

/** A web half may fetch what it likes, as it can in T3 Code. The sandbox leaves it no origin, even opened directly. */
const FRAME_POLICY = [
  "sandbox allow-scripts allow-forms",
  "default-src * blob: data: 'unsafe-inline' 'unsafe-eval'",
  "object-src 'none'",
  "form-action 'none'",
].join("; ");

let assets: RequestHandler | undefined;

/** The runtime that a plugin's UI runs on. It is the app's own code, holds nothing private and needs no token. */
export const frameRoutes: OpenRoute[] = [
  {
    method: "GET",
    path: "/frame/t3",
    requires: "nothing",
    async handle({ response }) {
      const html = await readFile(installedPath(`${FRAME_FOLDER}/t3.html`));
      response.writeHead(200, {
        "content-type": "text/html; charset=utf-8",
        "cache-control": "no-cache",
        "content-security-policy": FRAME_POLICY,
      });
      response.end(html);
    },
  },
  {
    method: "GET",
    path: "/frame/assets/:name",
    requires: "nothing",
    async handle({ request, response }) {
      // To a frame with no origin, even its own modules and fonts are another origin's.
      response.setHeader("access-control-allow-origin", "*");
      request.url = request.url?.slice("/frame".length);
      assets ??= sirv(installedPath(FRAME_FOLDER), ASSET_OPTIONS);
      assets(request, response);
    },
  },
];
