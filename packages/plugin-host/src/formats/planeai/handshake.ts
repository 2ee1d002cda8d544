import { isJsonObject, type JsonObject } from "@trestle/protocol/json";
import { z } from "zod";
import { Violation } from "./frames.ts";
import type { Manifest } from "./manifest.ts";

const HOST_FEATURES = ["provider_sessions.reconcile"];

const TOPICS = { "task.lifecycle": "task-events", "session.lifecycle": "session-events" } as const;
export type Topic = keyof typeof TOPICS;

const Subscriptions = z.array(z.string()).nullish();

/** With the manifest's own version, and not our newest: published plugins refuse any other. */
export function handshakeParams({ host_api_version, capabilities }: Manifest): JsonObject {
  return { host_api_version, host_capabilities: capabilities, host_features: HOST_FEATURES };
}

/** Checks the sidecar's answer, and returns the topics that it both asked for and may have. */
export function acceptHandshake(result: unknown, manifest: Manifest): Topic[] {
  const refuse = (rule: string): never => {
    throw new Violation(rule, JSON.stringify(result));
  };
  if (!isJsonObject(result)) return refuse("Its answer to the handshake is not an object.");
  const identity = {
    plugin_id: manifest.id,
    plugin_name: manifest.name,
    plugin_version: manifest.version,
    host_api_version: manifest.host_api_version,
  };
  for (const [field, declared] of Object.entries(identity)) {
    if (result[field] !== declared)
      refuse(`Its handshake must give "${field}" as "${declared}", as its manifest does.`);
  }
  const asked = Subscriptions.safeParse(result.lifecycle_event_subscriptions);
  if (!asked.success) refuse('In its handshake, "lifecycle_event_subscriptions" is not a list of texts.');
  return (Object.keys(TOPICS) as Topic[]).filter(
    (topic) => asked.data?.includes(topic) && manifest.capabilities.includes(TOPICS[topic]),
  );
}
