import { readFile } from "node:fs/promises";
import type { PluginFormat } from "@trestle/protocol/plugin";
import { installedPath } from "../../platform/installation.ts";
import { hashedAssets } from "../http/hashed-assets.ts";
import type { OpenRoute } from "../http/route.ts";

const FRAME_FOLDER = "packages/plugin-frame/dist";

/** The sandbox leaves a frame no origin, even opened directly. */
const EVERY_FRAME = ["sandbox allow-scripts allow-forms", "object-src 'none'", "form-action 'none'"];

/** As in their own hosts, a web half may fetch what it likes, and a PlaneAI-format contribution nothing. */
const SOURCES: Record<PluginFormat, string> = {
  t3: "default-src * blob: data: 'unsafe-inline' 'unsafe-eval'",
  planeai: "default-src 'none'; script-src 'unsafe-inline' blob:; style-src 'unsafe-inline'",
};

const serveAsset = hashedAssets("/frame/assets", `${FRAME_FOLDER}/assets`);

/** The runtime that a plugin's UI runs on. It is the app's own code, holds nothing private and needs no token. */
export const frameRoutes: OpenRoute[] = [
  ...Object.entries(SOURCES).map(
    ([format, sources]): OpenRoute => ({
      method: "GET",
      path: `/frame/${format}`,
      requires: "nothing",
      isForFrames: true,
      async handle({ response }) {
        const html = await readFile(installedPath(`${FRAME_FOLDER}/${format}.html`));
        response.writeHead(200, {
          "content-type": "text/html; charset=utf-8",
          "cache-control": "no-cache",
          // So that the app can find out whether a frame's own host name leads here.
          "access-control-allow-origin": "*",
          "content-security-policy": [...EVERY_FRAME, sources].join("; "),
        });
        response.end(html);
      },
    }),
  ),
  {
    // The app's own policy lets no frame load another origin. A preview stands inside this empty page, whose policy does.
    method: "GET",
    path: "/frame/preview",
    requires: "nothing",
    async handle({ response }) {
      response.writeHead(200, {
        "content-type": "text/html; charset=utf-8",
        "content-security-policy": "default-src 'none'; frame-src http: https:; frame-ancestors 'self'",
      });
      response.end('<!doctype html><html lang="en"><title>Preview</title></html>');
    },
  },
  {
    method: "GET",
    path: "/frame/assets/:name",
    requires: "nothing",
    isForFrames: true,
    async handle({ request, response }) {
      // To a frame with no origin, even its own modules and fonts are another origin's.
      response.setHeader("access-control-allow-origin", "*");
      serveAsset(request, response);
    },
  },
];
