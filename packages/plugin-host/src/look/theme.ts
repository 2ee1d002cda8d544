import type { Theme } from "@trestle/protocol/plugin";
import { THEME_VARIABLES } from "@trestle/protocol/theme-roles";
import { parseJson } from "@trestle/system/json";
import { z } from "zod";
import { generatePalette, isColor } from "./palette.ts";

const RESERVED_IDS = ["system", "light", "dark", "default"];
const DEFAULT_RADIUS = "0.5rem";

const Colors = z.record(z.string(), z.unknown()).meta({
  description: "Roles and their CSS colours.",
  // Trestle drops a role that it does not know. An editor should point at it.
  properties: Object.fromEntries([...THEME_VARIABLES.keys()].map((role) => [role, { type: "string" }])),
  additionalProperties: false,
});
const Seed = z
  .string()
  .refine(isColor, "Expected a CSS colour")
  .describe('A CSS colour. "canvas" and "accent" together generate every role.');

export const ThemeFile = z.object({
  version: z.literal(1).optional(),
  name: z.string().trim().min(1).max(48),
  appearance: z.enum(["light", "dark"]),
  canvas: Seed.optional(),
  accent: Seed.optional(),
  colors: Colors.default({}),
  variants: z.object({ light: Colors.optional(), dark: Colors.optional() }).default({}),
  radius: z
    .string()
    .regex(/^(0|\d{1,2}(\.\d{1,3})?(px|rem))$/, 'Expected "0" or a length such as "6px" or "0.625rem"')
    .default(DEFAULT_RADIUS),
  sidebarArtwork: z.boolean().default(false),
});

/** Throws with the reason if the file is no theme. */
export function parseTheme(id: string, text: string): Theme {
  if (!/^[a-z0-9][a-z0-9-]{0,47}$/.test(id) || RESERVED_IDS.includes(id)) {
    throw new Error(
      `Name it with up to 48 lowercase letters, digits and hyphens, and not ${RESERVED_IDS.join(", ")}.`,
    );
  }
  const parsed = ThemeFile.safeParse(parseJson("It", text, "json"));
  if (!parsed.success) {
    throw new Error(
      parsed.error.issues.map(({ path, message }) => `"${path.join(".")}": ${message}.`).join(" "),
    );
  }
  const { name, appearance, canvas, accent, colors, variants, radius, sidebarArtwork } = parsed.data;
  const own = {
    ...toVariables(canvas && accent ? generatePalette(canvas, accent) : {}),
    ...toVariables(colors),
  };
  if (Object.keys(own).length === 0)
    throw new Error('It needs both "canvas" and "accent", or a known role in "colors".');
  const opposite = appearance === "light" ? "dark" : "light";
  const variant = variants[opposite];
  const variables = {
    [appearance]: { ...own, "--radius": radius },
    ...(variant && { [opposite]: { ...toVariables(variant), "--radius": radius } }),
  };
  return { id, name, appearance, sidebarArtwork, variables };
}

/** Unknown roles and values that are not colours are dropped. */
function toVariables(colors: Record<string, unknown>): Record<string, string> {
  const entries = Object.entries(colors).flatMap(([role, color]) => {
    const variable = THEME_VARIABLES.get(role);
    return variable && typeof color === "string" && isColor(color) ? [[variable, color.trim()]] : [];
  });
  return Object.fromEntries(entries);
}
