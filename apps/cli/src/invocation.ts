import { resolve } from "node:path";
import { createInterface } from "node:readline/promises";
import { text as readStream } from "node:stream/consumers";
import { type Command, InvalidArgumentError } from "commander";
import type { Api } from "./connection.ts";
import type { GlobalOptions, Target } from "./target.ts";

/** Asks the bridge, then prints the result: as it is with `--json`, and through `describe` for people. */
export async function ask<Result>(
  command: Command,
  work: (api: Api, target: Target) => Promise<Result>,
  describe: (result: Result) => string | Promise<string>,
): Promise<void> {
  const options = command.optsWithGlobals<GlobalOptions>();
  // Loaded only now, so that `serve` does not carry a client.
  const { withBridge } = await import("./connection.ts");
  await print(command, await withBridge(options, work), describe);
}

export async function print<Result>(
  command: Command,
  result: Result,
  describe: (result: Result) => string | Promise<string>,
): Promise<void> {
  const { json } = command.optsWithGlobals<GlobalOptions>();
  console.log(json ? JSON.stringify(result ?? null) : await describe(result));
}

/** A text argument, where `-` stands for standard input. */
export async function readText(argument: string): Promise<string> {
  return argument === "-" ? readStream(process.stdin) : argument;
}

/** The bridge has a working folder of its own, and on another machine a home of its own. */
export const wholePath = (path: string): string => (path.startsWith("~") ? path : resolve(path));

/** A program starts in a thread's folder, where a relative path would mean something else. A bare name is left to the PATH. */
export const programPath = (program: string): string =>
  /^[^~].*\//.test(program) ? resolve(program) : program;

export const canAsk = (): boolean => process.stdin.isTTY === true && process.stderr.isTTY === true;

export async function confirm(question: string): Promise<boolean> {
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await lines.question(`${question} [y/N] `).finally(() => lines.close());
  return /^y(es)?$/i.test(answer.trim());
}

export function parseSeconds(text: string): number {
  const seconds = Number(text);
  if (text.trim() === "" || !(seconds >= 0 && seconds <= 2_000_000))
    throw new InvalidArgumentError("Give a number of seconds.");
  return seconds;
}

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export function parseDuration(text: string): number {
  const [, amount, unit = ""] = /^(\d{1,5})([smhd])$/.exec(text) ?? [];
  const milliseconds = Number(amount) * (UNIT_MS[unit] ?? 0);
  if (!milliseconds) throw new InvalidArgumentError("Give a number and a unit, such as 90s, 30m, 24h or 7d.");
  return milliseconds;
}

export function parseVariable(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("Write it as NAME=value.");
  return { ...earlier, [name]: value };
}

/** For an option that may be repeated. */
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function parseCount(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number, from 1.");
}
