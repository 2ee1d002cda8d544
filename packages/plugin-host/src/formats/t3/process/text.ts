import { inspect } from "node:util";
import { WORKER_LIMITS } from "../limits.ts";
import type { Failure } from "../messages.ts";

export const clip = (text: string): string => text.slice(0, WORKER_LIMITS.textCharacters);

/** Long strings are left whole, because the host cannot hide a secret that has been cut in two. */
export function show(value: unknown): string {
  return typeof value === "string"
    ? value
    : inspect(value, { depth: 4, breakLength: Infinity, maxStringLength: null });
}

/** The frames of this program and of Node say nothing to a plugin's author, and would bury theirs. */
function withoutHostFrames(stack: string): string {
  const isHostFrame = (line: string): boolean =>
    /^\s+at .*[^{]$/.test(line) && (/[ (]node:/.test(line) || line.includes(`${__filename}:`));
  return stack
    .split("\n")
    .filter((line) => !isHostFrame(line))
    .join("\n");
}

export function failureOf(thrown: unknown): Failure {
  return {
    message: clip(thrown instanceof Error ? String(thrown.message) : show(thrown)),
    stack: withoutHostFrames(clip(show(thrown))),
  };
}

/** Throws a TypeError for what JSON cannot hold. */
export function toJson(value: unknown, subject: string): string {
  try {
    const json: string | undefined = JSON.stringify(value);
    if (json !== undefined) return json;
  } catch (error) {
    throw new TypeError(`${subject} is not JSON: ${failureOf(error).message}`);
  }
  throw new TypeError(
    `${subject} is not JSON: it is ${value === undefined ? "undefined" : `a ${typeof value}`}.`,
  );
}

/** Null if the JSON fits, and otherwise words that follow its name. */
export function excess(json: string, limit: number): string | null {
  const bytes = Buffer.byteLength(json);
  const shown = limit % 2 ** 20 === 0 ? `${limit / 2 ** 20} MiB` : `${limit / 2 ** 10} KiB`;
  return bytes > limit ? `is too large: ${bytes} bytes as JSON, and the limit is ${shown}.` : null;
}
