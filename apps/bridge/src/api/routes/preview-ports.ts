import { once } from "node:events";
import { connect } from "node:net";
import { Port } from "@trestle/protocol/preview";
import { LOOPBACK } from "@trestle/system/loopback";
import type { Previews } from "../../features/preview/previews.ts";
import type { UpgradeRoute } from "../http/route.ts";
import { splice } from "../http/splice.ts";

/** A bare connection to a thread's previewed port, for the bridge that shows the preview through its tunnel. */
export const previewPortRoute = (load: () => Promise<Previews>): UpgradeRoute => ({
  method: "UPGRADE",
  path: "/api/threads/:threadId/preview/:port",
  requires: { access: "owner", concerns: "thread" },
  async handle({ connection, session, parameters: { threadId = "", port } }) {
    const previews = await load();
    const pass = previews.passFor(session, threadId, Port.parse(Number(port)));
    const server = connect({ ...LOOPBACK, host: "localhost", port: previews.targetOf(pass) });
    const end = (): void => void connection.destroy();
    pass.signal.addEventListener("abort", end);
    connection.once("close", () => pass.signal.removeEventListener("abort", end));
    await once(server, "connect");
    splice(connection, server, { upgrade: "tcp" });
  },
});
