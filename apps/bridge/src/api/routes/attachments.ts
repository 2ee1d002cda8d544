import { createReadStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { LIMITS } from "@trestle/protocol/limits";
import { Attachment, ThreadId } from "@trestle/protocol/thread";
import type { Attachments } from "../../records/attachments.ts";
import { limitBody } from "../http/body.ts";
import type { Route } from "../http/route.ts";

const path = "/api/threads/:threadId/attachments/:id/:name";
const Parameters = Attachment.pick({ id: true, name: true }).extend({ threadId: ThreadId });

export const attachmentRoutes = (attachments: Attachments): Route[] => [
  {
    method: "PUT",
    path,
    requires: { access: "owner", concerns: "thread" },
    async handle({ request, response, parameters }) {
      const { threadId, ...attachment } = Parameters.parse(parameters);
      limitBody(request, LIMITS.attachmentBytes);
      await attachments.store(threadId, attachment, request);
      response.writeHead(204).end();
    },
  },
  {
    method: "GET",
    path,
    requires: { access: "read", concerns: "thread" },
    async handle({ response, parameters }) {
      const { threadId, ...attachment } = Parameters.parse(parameters);
      attachments.requireUploaded(threadId, [attachment]);
      response.writeHead(200, { "content-type": "application/octet-stream", "cache-control": "no-store" });
      await pipeline(createReadStream(attachments.pathOf(threadId, attachment)), response);
    },
  },
];
