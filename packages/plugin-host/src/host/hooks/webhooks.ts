import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import type { WebhookRequest, WebhookResponse } from "@trestle/protocol/plugin-api/members";
import { Refusal } from "@trestle/protocol/refusal";
import type { Registration } from "../../model/registrations.ts";
import type { PluginHooks } from "./plugin-hooks.ts";

const CALLS_A_MINUTE = 60;
const MINUTE_MS = 60_000;
const SECRET_HEADERS = ["authorization", "x-gitlab-token", "cookie"];

const recentCalls = new WeakMap<Registration, number[]>();

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
const isSame = (given: string | undefined, wanted: string): boolean =>
  timingSafeEqual(digest(given ?? ""), digest(wanted));

/** As a bearer token, or in the way of GitHub or of GitLab. */
function knowsSecret(headers: WebhookRequest["headers"], body: Buffer, secret: string): boolean {
  return (
    isSame(headers.authorization, `Bearer ${secret}`) ||
    isSame(headers["x-gitlab-token"], secret) ||
    isSame(
      headers["x-hub-signature-256"],
      `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
    )
  );
}

/** A sender without the secret learns nothing, not even whether the route is there. */
export async function answerWebhook(
  hooks: PluginHooks | null,
  path: string,
  { headers, query, body }: Omit<WebhookRequest, "body"> & { body: Buffer },
  signal: AbortSignal,
): Promise<WebhookResponse> {
  const route = hooks?.registrations.of("http.route").find((each) => each.path === path);
  if (!hooks || !route || !knowsSecret(headers, body, route.secret))
    throw new Refusal("UNAUTHORIZED", "There is no such webhook, or its secret is missing or wrong.");
  const recent = (recentCalls.get(route) ?? []).filter((at) => Date.now() - at < MINUTE_MS);
  if (recent.length >= CALLS_A_MINUTE)
    throw new Refusal("TOO_MANY_REQUESTS", `A webhook takes ${CALLS_A_MINUTE} calls a minute.`);
  recentCalls.set(route, [...recent, Date.now()]);
  const passed = Object.entries(headers).filter(([name]) => !SECRET_HEADERS.includes(name));
  return hooks
    .call(route, { headers: Object.fromEntries(passed), query, body: body.toString() }, signal)
    .then(
      (response) => response ?? {},
      () => ({ status: 502, body: { error: "The plugin failed. Its log says why." } }),
    );
}
