import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { Refusal } from "@trestle/protocol/refusal";
import sirv, { type RequestHandler } from "sirv";
import type { Address } from "../../platform/address.ts";
import { installedPath } from "../../platform/installation.ts";
import { hashedAssets } from "./hashed-assets.ts";

const APP_FOLDER = "apps/web/dist";

const serveAsset = hashedAssets("/assets", `${APP_FOLDER}/assets`);
/** The web app manifest and its icons, whose names never change. */
let installFiles: RequestHandler | undefined;

/** The app's own files, which hold nothing private and need no token. Any other path is a route in the app. */
export async function serveApp(
  request: IncomingMessage,
  response: ServerResponse,
  { basePath, wildcardDomain = "" }: Address,
): Promise<void> {
  if (request.url?.startsWith("/assets/")) return serveAsset(request, response);
  if (request.url?.startsWith("/install/")) {
    installFiles ??= sirv(installedPath(`${APP_FOLDER}/install`), { etag: true });
    request.url = request.url.slice("/install".length);
    return installFiles(request, response);
  }
  const template = await readFile(installedPath(`${APP_FOLDER}/index.html`), "utf8").catch(() => {
    throw new Refusal("NOT_FOUND", 'The app is not built. Run "npm run build".');
  });
  response.writeHead(200, {
    "content-type": "text/html; charset=utf-8",
    "cache-control": "no-cache",
    "content-security-policy": contentPolicy(
      template,
      ["localhost", wildcardDomain].filter(Boolean).map((domain) => `*.${domain}:*${basePath}/frame/`),
    ),
  });
  response.end(
    template.replace('<base href="/"', `<base data-wildcard-domain="${wildcardDomain}" href="${basePath}/"`),
  );
}

/** Nothing remote may load, so neither an agent's Markdown nor a plugin's stylesheet can call out. */
function contentPolicy(html: string, frameSources: string[]): string {
  const inlineScripts = [...html.matchAll(/<script>(.*?)<\/script>/gs)].map(
    ([, script = ""]) => `'sha256-${createHash("sha256").update(script).digest("base64")}'`,
  );
  return [
    "default-src 'self'",
    `script-src 'self' ${inlineScripts.join(" ")}`,
    // Only the browser knows which bridges were added. This is for the app's scripts: no markup or CSS can use it.
    "connect-src 'self' http: https: ws: wss:",
    `frame-src 'self' ${frameSources.join(" ")}`,
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' blob: data:",
    "font-src 'self' blob: data:",
    "object-src 'none'",
    "base-uri 'self'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join("; ");
}
