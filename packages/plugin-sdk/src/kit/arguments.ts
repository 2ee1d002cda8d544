// Plugins need not be typed, so what they pass is checked where that can throw.

export const isText = (value: unknown): boolean => typeof value === "string" && value.trim() !== "";
export const matches = (value: unknown, pattern: RegExp): boolean =>
  typeof value === "string" && pattern.test(value);

/** `memo`, `lazy` and `forwardRef` make objects. An element is one too, and is a common slip. */
export const isComponent = (value: unknown): boolean =>
  typeof value === "function" || (value instanceof Object && "$$typeof" in value && !("props" in value));

export function demand(holds: boolean, rule: string): void {
  if (!holds) throw new TypeError(rule);
}
