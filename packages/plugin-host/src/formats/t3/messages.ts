import type { JsonObject } from "@trestle/protocol/json";
import type { PluginAccess } from "@trestle/protocol/plugin";
import type { TrestleCapability } from "@trestle/protocol/plugin-api/server";
import { z } from "zod";
import type { WorkerEvent } from "./events.ts";

// Each message is one line of JSON on the worker's descriptor 3. A plugin's own values travel inside as JSON
// text, so that the bridge stores and forwards them without reading them.

const Failure = z.object({ message: z.string(), stack: z.string() });
export type Failure = z.infer<typeof Failure>;

export const WorkerRequest = z.discriminatedUnion("name", [
  z.object({ name: z.enum(["storage.get", "storage.delete", "storage.list"]), key: z.string() }),
  z.object({ name: z.literal("storage.set"), key: z.string(), json: z.string() }),
  z.object({
    name: z.enum(["workspace.listEntries", "workspace.readFile"]),
    threadId: z.string(),
    path: z.string(),
    forGuest: z.boolean(),
  }),
  z.object({ name: z.literal("trestle"), operation: z.string(), json: z.string() }),
]);
export type WorkerRequest = z.infer<typeof WorkerRequest>;

const ToolSummary = z.object({
  name: z.string(),
  description: z.string(),
  inputSchema: z.record(z.string(), z.unknown()),
  access: z.enum(["read", "write"]),
});
export type ToolSummary = z.infer<typeof ToolSummary>;

export const WorkerMessage = z.discriminatedUnion("type", [
  z.object({ type: z.literal("hello"), node: z.string() }),
  z.object({ type: z.enum(["activated", "pong"]), loadedFiles: z.array(z.string()) }),
  z.object({ type: z.enum(["failed", "crashed", "unhandled"]), failure: Failure }),
  z.object({ type: z.literal("deactivated") }),
  z.object({ type: z.literal("log"), level: z.enum(["debug", "info", "warn", "error"]), text: z.string() }),
  z.object({ type: z.literal("publish"), channel: z.string(), json: z.string() }),
  z.object({ type: z.literal("tool"), tool: ToolSummary }),
  z.object({ type: z.literal("request"), id: z.int(), operation: WorkerRequest }),
  z.object({ type: z.literal("result"), id: z.int(), json: z.string() }),
  z.object({
    type: z.literal("refusal"),
    id: z.int(),
    code: z.enum(["BAD_REQUEST", "FORBIDDEN", "NOT_FOUND", "PAYLOAD_TOO_LARGE"]),
    message: z.string(),
  }),
]);
export type WorkerMessage = z.infer<typeof WorkerMessage>;

export interface Activation {
  id: string;
  root: string;
  entry: string;
  dataDir: string;
  environmentId: string;
  /** Null without a `trestle` key in the manifest. */
  capabilities: TrestleCapability[] | null;
  settings: JsonObject;
}

export type Invocation =
  | { kind: "method"; name: string; input: unknown; access: PluginAccess }
  | { kind: "hook"; name: string; input: unknown; isBrief: boolean }
  | { kind: "tool"; name: string; input: JsonObject; threadId: string | null; guestFilesOnly?: boolean };

export type HostMessage =
  | { type: "activate"; activation: Activation }
  | { type: "deactivate" | "ping" }
  | { type: "settings"; settings: JsonObject }
  | ({ type: "event" } & WorkerEvent)
  | { type: "call"; id: number; invocation: Invocation }
  | { type: "cancel"; id: number; reason: string }
  | { type: "reply"; id: number; value: unknown }
  | { type: "reply"; id: number; error: { code: string; message: string } };
