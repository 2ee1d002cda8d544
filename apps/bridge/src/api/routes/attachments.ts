import { createReadStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { LIMITS } from "@trestle/protocol/limits";
import { Attachment, ThreadId } from "@trestle/protocol/thread";
import { limitBody } from "../http/body.ts";
import type { Route } from "../http/route.ts";

const path = "/api/threads/:threadId/attachments/:id/:name";
const Parameters = Attachment.pick({ id: true, name: true }).extend({ threadId: ThreadId });

export const attachmentRoutes: Route[] = [
  {
    method: "PUT",
    path,
    requires: { access: "owner", concerns: "thread" },
    async handle({ request, response, parameters, services }) {
      const { threadId, ...attachment } = Parameters.parse(parameters);
      limitBody(request, LIMITS.attachmentBytes);
      await services.attachments.store(threadId, attachment, request);
      response.writeHead(204).end();
    },
  },
  {
    method: "GET",
    path,
    requires: { access: "read", concerns: "thread" },
    async handle({ response, parameters, services }) {
      const { threadId, ...attachment } = Parameters.parse(parameters);
      services.attachments.requireUploaded(threadId, [attachment]);
      response.writeHead(200, { "content-type": "application/octet-stream", "cache-control": "no-store" });
      await pipeline(createReadStream(services.attachments.pathOf(threadId, attachment)), response);
    },
  },
];
