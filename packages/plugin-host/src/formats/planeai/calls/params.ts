import { isJsonObject } from "@trestle/protocol/json";
import { z } from "zod";

/** For an operation that takes none, and ignores any. */
export const NoParams = z.unknown();

export const Slug = z.string().regex(/^[a-z0-9-]+$/, "must be lowercase letters, digits and hyphens");

/** Counted in code points, so that an emoji is one character. */
export const text = (most: number): z.ZodString =>
  z
    .string()
    .refine((value) => [...value].length <= most, `must be at most ${most} characters`)
    .refine((value) => !value.includes("\0"), "must not hold a NUL character");

export const filledText = (most: number): z.ZodString =>
  text(most).refine((value) => value.trim() !== "", "must not be blank");

export const isDistinct = (values: unknown[]): boolean => new Set(values).size === values.length;

/** An object whose two-word keys may also be in camelCase, and in which null stands for a missing key. */
export function eitherCase<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodType<z.infer<z.ZodObject<Shape>>> {
  const camelCase = (key: string): string => key.replace(/_(.)/g, (_, first: string) => first.toUpperCase());
  const normalize = (params: unknown): unknown =>
    isJsonObject(params)
      ? Object.fromEntries(
          Object.keys(shape).map((key) => [key, params[key] ?? params[camelCase(key)] ?? undefined]),
        )
      : params;
  return z.preprocess(normalize, z.object(shape));
}
