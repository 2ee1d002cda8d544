import { LIMITS } from "@trestle/protocol/limits";
import type { Parcels } from "../../features/transfers/parcels.ts";
import { limitBody } from "../http/body.ts";
import type { Route } from "../http/route.ts";

const path = "/api/parcels/:id";
const requires = { access: "owner", concerns: "environment" } as const;

export const parcelRoutes = (parcels: () => Promise<Parcels>): Route[] => [
  {
    method: "GET",
    path,
    requires,
    async handle({ response, parameters: { id = "" } }) {
      await (await parcels()).send(id, (bytes) =>
        response.writeHead(200, {
          "content-type": "application/x-tar",
          "content-length": bytes,
          "cache-control": "no-store",
        }),
      );
    },
  },
  {
    method: "PUT",
    path,
    requires,
    async handle({ request, response, parameters: { id = "" } }) {
      limitBody(request, LIMITS.parcelBytes);
      await (await parcels()).receive(id, request);
      response.writeHead(204).end();
    },
  },
];
