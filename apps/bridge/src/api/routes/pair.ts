import { PairRequest, type PairResponse } from "@trestle/protocol/access";
import { readJson, sendJson } from "../http/body.ts";
import type { OpenRoute } from "../http/route.ts";

export const pairRoute: OpenRoute = {
  method: "POST",
  path: "/api/pair",
  requires: "nothing",
  async handle({ request, response, services }) {
    const paired = services.access.pair(
      await readJson(request, PairRequest),
      request.headers.origin,
      request.socket.remoteAddress ?? "",
    );
    sendJson(response, 200, { ...paired, environmentId: services.environment.id } satisfies PairResponse);
  },
};
