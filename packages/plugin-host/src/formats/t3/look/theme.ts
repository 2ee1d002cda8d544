import { isJsonObject } from "@trestle/protocol/json";
import type { Theme } from "@trestle/protocol/plugin";
import { THEME_VARIABLES } from "@trestle/protocol/theme-roles";
import { parseJson } from "@trestle/system/json";
import { z } from "zod";
import { generatePalette, isColor, readableText } from "./palette.ts";

const RESERVED_IDS = ["system", "light", "dark", "default"];
const DEFAULT_RADIUS = "0.5rem";

const NAME_RULE = "text of 1 to 48 characters";
const SEED_RULE = 'a CSS colour such as "#101820"';
const RADIUS_RULE = '"0", or a length such as "6px" or "0.625rem"';

const Colors = z.record(z.string(), z.unknown(), "an object of roles and colours").meta({
  description: "Roles and their CSS colours.",
  // Trestle drops a role that it does not know. An editor should point at it.
  properties: Object.fromEntries([...THEME_VARIABLES.keys()].map((role) => [role, { type: "string" }])),
  additionalProperties: false,
});
const Seed = z
  .string(SEED_RULE)
  .refine(isColor, SEED_RULE)
  .describe('A CSS colour. "canvas" and "accent" together generate every role.');

export const ThemeFile = z.object({
  version: z.literal(1, "the number 1").optional(),
  name: z.string(NAME_RULE).trim().min(1, NAME_RULE).max(48, NAME_RULE),
  appearance: z.enum(["light", "dark"], '"light" or "dark"'),
  canvas: Seed.optional(),
  accent: Seed.optional(),
  colors: Colors.default({}),
  variants: z
    .object({ light: Colors.optional(), dark: Colors.optional() }, 'an object with "light" or "dark"')
    .default({}),
  radius: z
    .string(RADIUS_RULE)
    .regex(/^(0|\d{1,2}(\.\d{1,3})?(px|rem))$/, RADIUS_RULE)
    .default(DEFAULT_RADIUS),
  sidebarArtwork: z.boolean("true or false").default(false),
});

/** Throws with the reason if the file is no theme. `dropped` has a sentence for each colour that is not used. */
export function parseTheme(id: string, text: string): { theme: Theme; dropped: string[] } {
  if (!/^[a-z0-9][a-z0-9-]{0,47}$/.test(id) || RESERVED_IDS.includes(id)) {
    throw new Error(
      `Name it with up to 48 lowercase letters, digits and hyphens, and not ${RESERVED_IDS.join(", ")}.`,
    );
  }
  const json = parseJson("It", text, "json");
  if (!isJsonObject(json)) throw new Error('It must hold a JSON object, with "name" and "appearance".');
  const parsed = ThemeFile.safeParse(json);
  if (!parsed.success) {
    throw new Error(
      parsed.error.issues.map(({ path, message }) => `"${path.join(".")}" must be ${message}.`).join(" "),
    );
  }
  const { name, appearance, canvas, accent, colors, variants, radius, sidebarArtwork } = parsed.data;
  const dropped = Boolean(canvas) === Boolean(accent) ? [] : ['"canvas" and "accent" work only together.'];
  const own = {
    ...toVariables(canvas && accent ? generatePalette(canvas, accent) : {}, dropped),
    ...withReadableText(colors, dropped),
  };
  if (Object.keys(own).length === 0)
    throw new Error('It needs both "canvas" and "accent", or a known role in "colors".');
  const opposite = appearance === "light" ? "dark" : "light";
  const variant = variants[opposite];
  const variables = {
    [appearance]: { ...own, "--radius": radius },
    ...(variant && { [opposite]: { ...withReadableText(variant, dropped), "--radius": radius } }),
  };
  return { theme: { id, name, appearance, sidebarArtwork, variables }, dropped };
}

function withReadableText(colors: Record<string, unknown>, dropped: string[]): Record<string, string> {
  const usable = Object.entries(colors).flatMap(([role, color]) =>
    typeof color === "string" && isColor(color) ? [[role, color.trim()]] : [],
  );
  return {
    ...toVariables(colors, dropped),
    ...toVariables(readableText(Object.fromEntries(usable)), dropped),
  };
}

function toVariables(colors: Record<string, unknown>, dropped: string[]): Record<string, string> {
  const entries = Object.entries(colors).flatMap(([role, color]) => {
    const variable = THEME_VARIABLES.get(role);
    if (variable && typeof color === "string" && isColor(color)) return [[variable, color.trim()]];
    const fault = variable ? "its value is not a CSS colour" : "there is no such role";
    dropped.push(`${JSON.stringify(role.slice(0, 60))} is ignored, since ${fault}.`);
    return [];
  });
  return Object.fromEntries(entries);
}
