import { PairRequest, type PairResponse } from "@trestle/protocol/access";
import type { Environment } from "../../records/environment.ts";
import type { Access } from "../../records/sessions/access.ts";
import { readJson, sendJson } from "../http/body.ts";
import type { OpenRoute } from "../http/route.ts";

export const pairRoute = (access: Access, environment: Environment): OpenRoute => ({
  method: "POST",
  path: "/api/pair",
  requires: "nothing",
  async handle({ request, response }) {
    const paired = access.pair(
      await readJson(request, PairRequest),
      request.headers.origin,
      request.socket.remoteAddress ?? "",
    );
    sendJson(response, 200, { ...paired, environmentId: environment.id } satisfies PairResponse);
  },
});
