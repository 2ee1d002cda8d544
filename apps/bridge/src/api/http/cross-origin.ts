import type { IncomingMessage, ServerResponse } from "node:http";

/**
 * Lets a page that another bridge served call `/api`, and says whether the request was only a preflight. Any origin
 * may ask: there are no cookies, and a browser's token works only from the origin that paired.
 */
export function allowOtherOrigins(request: IncomingMessage, response: ServerResponse): boolean {
  response.setHeader("access-control-allow-origin", "*");
  if (request.method !== "OPTIONS") return false;
  response.writeHead(204, {
    "access-control-allow-methods": "GET, POST, PUT",
    "access-control-allow-headers": "authorization, content-type",
    "access-control-allow-private-network": "true",
    "access-control-max-age": "7200",
  });
  response.end();
  return true;
}
