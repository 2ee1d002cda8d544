import type { Awaitable } from "../shared.ts";

/** A test's own answers to host operations. */
export type Answers<Operations> = {
  [Name in keyof Operations]?: Operations[Name] extends (...params: infer Params) => infer Result
    ? (...params: Params) => Awaitable<Result>
    : never;
};

/** As a value is once it has crossed to another process or frame. */
export const overTheWire = <Value>(value: Value): Value =>
  value === undefined ? value : JSON.parse(JSON.stringify(value));

export async function answer(
  answers: object,
  option: string,
  name: string,
  params: unknown,
): Promise<unknown> {
  const given: unknown = Object.hasOwn(answers, name) ? Reflect.get(answers, name) : undefined;
  if (typeof given !== "function")
    throw new Error(`The test has no answer for "${name}". Add one to "${option}".`);
  return overTheWire((await given(overTheWire(params))) ?? null);
}
