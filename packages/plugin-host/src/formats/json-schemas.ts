// For editors. The SDK's build writes these out. Rules that span fields or look at files are not in them.
import { z } from "zod";
import { ManifestSchema } from "./planeai/manifest-schema.ts";
import { ThemeFile } from "./t3/look/theme.ts";
import { Manifest } from "./t3/manifest.ts";

const asWritten = (title: string, schema: z.ZodType): object => ({
  ...z.toJSONSchema(schema, { io: "input", target: "draft-7" }),
  title,
});

export const JSON_SCHEMAS = {
  "t3-plugin": asWritten("A plugin in T3 Code's format", Manifest),
  "planeai-plugin": asWritten("A plugin in PlaneAI's format", ManifestSchema),
  theme: asWritten("A theme", ThemeFile),
};
