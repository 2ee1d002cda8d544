import { isJsonObject } from "@trestle/protocol/json";
import type { ToolDefinition } from "@trestle/protocol/plugin-api/server";
import { mendProperties } from "../../common/tool-schema.ts";
import { fullToolName, WORKER_LIMITS } from "../limits.ts";
import type { ToolSummary } from "../messages.ts";
import { show, toJson } from "./text.ts";

export function checkAccess(access: unknown, subject: string): asserts access is "read" | "write" {
  if (access !== "read" && access !== "write") {
    throw new TypeError(`${subject} needs an access of "read" or "write", and has ${show(access)}.`);
  }
}

/** Returns a copy, so that later changes to the plugin's object cannot get round the rules. */
export function checkTool(pluginId: string, tool: ToolDefinition, existing: ToolSummary[]): ToolSummary {
  const { name, description, access } = tool;
  const subject = `The tool "${show(name)}"`;
  if (typeof name !== "string" || !/^[\w-]+$/.test(name)) {
    throw new TypeError(`${subject} needs a name made of letters, digits, "_" and "-".`);
  }
  const fullName = fullToolName(pluginId, name);
  if (fullName.length > WORKER_LIMITS.toolNameCharacters) {
    throw new TypeError(`${subject} needs a shorter name: ${fullName} is over 64 characters.`);
  }
  checkAccess(access, subject);
  if (typeof description !== "string") throw new TypeError(`${subject} needs a description.`);
  const schemaJson = toJson(tool.inputSchema, `${subject}'s inputSchema`);
  const checked = { name, description, access, inputSchema: checkSchema(JSON.parse(schemaJson), subject) };

  const all = [...existing.filter((other) => other.name !== name), checked];
  const size = (entry: ToolSummary): number =>
    fullToolName(pluginId, entry.name).length +
    entry.description.length +
    JSON.stringify(entry.inputSchema).length;
  const limits: [actual: number, most: number, what: string][] = [
    [description.length, WORKER_LIMITS.toolDescriptionCharacters, "characters in a description"],
    [schemaJson.length, WORKER_LIMITS.toolSchemaCharacters, "characters in an inputSchema"],
    [all.length, WORKER_LIMITS.tools, "tools in a plugin"],
    [
      all.reduce((total, entry) => total + size(entry), 0),
      WORKER_LIMITS.allToolsCharacters,
      "characters in all of a plugin's tool names, descriptions and schemas",
    ],
  ];
  for (const [actual, most, what] of limits) {
    if (actual > most)
      throw new RangeError(`${subject} is over the limit of ${most.toLocaleString("en")} ${what}.`);
  }
  return checked;
}

function checkSchema(schema: unknown, subject: string): ToolSummary["inputSchema"] {
  if (!isJsonObject(schema) || schema.type !== "object") {
    throw new TypeError(`${subject} needs an inputSchema with "type": "object".`);
  }
  const combiner = ["anyOf", "oneOf", "allOf"].find((keyword) => keyword in schema);
  if (combiner) {
    throw new TypeError(
      `${subject} has "${combiner}" at the top of its inputSchema. Move it into a property.`,
    );
  }
  const need = mendProperties(schema);
  if (need) throw new TypeError(`${subject} ${need}.`);
  return schema;
}
