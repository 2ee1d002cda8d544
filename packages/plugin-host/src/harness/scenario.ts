import { basename } from "node:path";
import type { PluginFormat } from "@trestle/protocol/plugin";
import { messageOf } from "@trestle/protocol/refusal";
import { readTextFile } from "@trestle/system/files";
import { z } from "zod";

const TIMEOUT = '"timeout_ms" must be a whole number from 1 to 5000';
const METHOD = '"method" must be the name of a method';

const Line = z.strictObject(
  {
    method: z.string(METHOD).regex(/\S/, METHOD),
    params: z.unknown().optional(),
    timeout_ms: z.int(TIMEOUT).min(1, TIMEOUT).max(5000, TIMEOUT).nullish(),
  },
  {
    error: (issue) =>
      issue.code === "unrecognized_keys" ? `"${issue.keys[0]}" is an unknown field` : "it must be an object",
  },
);

/** Events and tool calls may be sent, so that a scenario can try their handlers. */
const HOST_ONLY = /^(provider\.|plugin\.(handshake|shutdown)$|\$\/cancelRequest$)/;

export type Step = z.infer<typeof Line> & {
  /** Its file, line and method. */
  title: string;
};

export function readScenario(file: string, format: PluginFormat): Step[] {
  const text = readTextFile(file);
  if (text === null) throw new Error(`There is no file ${file}.`);
  const steps = text.split(/\r\n?|\n/).flatMap((line, index) => {
    if (line.trim() === "") return [];
    try {
      const step = parseLine(line, format);
      return { ...step, title: `${basename(file)}:${index + 1} ${step.method}` };
    } catch (error) {
      throw new Error(`${file}, line ${index + 1}: ${messageOf(error)}.`);
    }
  });
  if (steps.length === 0) throw new Error(`${file} has no calls in it.`);
  return steps;
}

function parseLine(line: string, format: PluginFormat): z.infer<typeof Line> {
  let json: unknown;
  try {
    json = JSON.parse(line.trim());
  } catch (error) {
    throw new Error(`it is not valid JSON (${messageOf(error)}). Each call is one object, on one line`);
  }
  const { data, error } = Line.safeParse(json);
  if (!data) throw new Error(error.issues.map(({ message }) => message).join(", and "));
  if (format === "planeai" && HOST_ONLY.test(data.method))
    throw new Error(`"${data.method}" is reserved, and a scenario cannot send it`);
  return data;
}
