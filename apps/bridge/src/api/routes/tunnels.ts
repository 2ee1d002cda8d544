import { once } from "node:events";
import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import { pipeline } from "node:stream/promises";
import { TUNNEL_PROTOCOL } from "@trestle/protocol/socket";
import type { Tunnels } from "../../features/machines/tunnels.ts";
import type { AnyRoute } from "../http/route.ts";
import { splice } from "../http/splice.ts";
import { DEVICE_HEADER } from "../trpc/socket.ts";

const requires = { access: "owner", concerns: "environment" } as const;
const CONTENT = ["content-type", "content-length"];

/** Only what is named crosses, so no token or cookie goes there, and nothing that acts on this origin comes back. */
const only = (headers: IncomingHttpHeaders, names: string[]): Record<string, string> =>
  Object.fromEntries(names.flatMap((name) => (headers[name] ? [[name, String(headers[name])]] : [])));

/** Passes an owner's calls on to an SSH environment. */
export const tunnelRoutes = (tunnels: () => Promise<Tunnels>): AnyRoute[] => [
  {
    method: "UPGRADE",
    path: "/env/:name/trpc",
    requires,
    async handle({ request, connection, session, parameters: { name = "" } }) {
      const all = await tunnels();
      const device = all.deviceOf(session);
      const theirs = await all.bridgeOf(name).upgrade("/trpc", {
        ...only(request.headers, ["upgrade", "sec-websocket-key", "sec-websocket-version"]),
        ...(device && { [DEVICE_HEADER]: new URLSearchParams(device).toString() }),
      });
      splice(connection, theirs.connection, {
        ...only(theirs.answer.headers, ["upgrade", "sec-websocket-accept"]),
        ...(request.headers["sec-websocket-protocol"] && { "sec-websocket-protocol": TUNNEL_PROTOCOL }),
      });
    },
  },
  {
    method: "ANY",
    path: "/env/:name/api/*rest",
    requires,
    async handle({ request, response, parameters: { name = "" } }) {
      const path = request.url?.replace(/^\/env\/[^/]+/, "") ?? "";
      const onward = (await tunnels())
        .bridgeOf(name)
        .request(request.method, path, only(request.headers, CONTENT));
      response.once("close", () => onward.destroy());
      const [answer] = (await once(request.pipe(onward.on("error", () => {})), "response")) as [
        IncomingMessage,
      ];
      response.writeHead(answer.statusCode ?? 502, {
        ...only(answer.headers, CONTENT),
        "cache-control": "no-store",
        "content-security-policy": "sandbox; default-src 'none'",
      });
      await pipeline(answer, response);
    },
  },
];
