import { buffer } from "node:stream/consumers";
import { answerWebhook } from "@trestle/plugin-host/host/hooks/webhooks";
import type { PluginHost } from "@trestle/plugin-host/host/host";
import { MiB } from "@trestle/protocol/limits";
import type { Config } from "../../platform/config.ts";
import { limitBody } from "../http/body.ts";
import type { OpenRoute } from "../http/route.ts";

/** It takes no token of Trestle's. The route's own secret is checked before its plugin hears of anything. */
export const webhookRoute = (config: Config, plugins: PluginHost): OpenRoute => ({
  method: "POST",
  path: "/hooks/:id/:path",
  requires: "nothing",
  async handle({ request, response, parameters: { id = "", path = "" } }) {
    limitBody(request, MiB);
    const body = await buffer(request);
    const late = AbortSignal.timeout(config.current.deadlines.plugin_call);
    const plugin = plugins.find(id) && plugins.require(id);
    await plugin?.started(late);
    const headers = Object.fromEntries(
      Object.entries(request.headers).map(([name, value]) => [name, String(value)]),
    );
    const query = Object.fromEntries(new URLSearchParams(request.url?.replace(/^[^?]*/, "")));
    const answer = await answerWebhook(plugin?.hooks ?? null, path, { headers, query, body }, late);
    const isText = answer.body === undefined || typeof answer.body === "string";
    response.writeHead(answer.status ?? 200, {
      "content-type": isText ? "text/plain; charset=utf-8" : "application/json",
      "cache-control": "no-store",
    });
    response.end(isText ? answer.body : JSON.stringify(answer.body));
  },
});
