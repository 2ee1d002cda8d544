import type { IncomingMessage, ServerResponse } from "node:http";
import sirv from "sirv";
import { installedPath } from "../../platform/installation.ts";

/** Serves, at `prefix`, a folder of files whose names carry a hash of their content. */
export function hashedAssets(
  prefix: string,
  folder: string,
): (request: IncomingMessage, response: ServerResponse) => void {
  const serve = sirv(installedPath(folder), {
    brotli: true,
    gzip: true,
    // Looks for each file when it is asked for. Listing them all first would hold up the first page.
    dev: true,
    setHeaders: (response) => response.setHeader("cache-control", "public,max-age=31536000,immutable"),
  });
  return (request, response) => {
    request.url = request.url?.slice(prefix.length);
    serve(request, response);
  };
}
