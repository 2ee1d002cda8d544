import { MIRROR_LIMITS, type Mirror } from "@trestle/protocol/mirror";
import { z } from "zod";

const placed = { id: z.int(), parent: z.int() };

export const MirrorSchema: z.ZodType<Mirror> = z.object({
  // The length first, since zod would check every item of an endless list before it counted them.
  nodes: z
    .custom<unknown[]>(
      (nodes) => Array.isArray(nodes) && nodes.length <= MIRROR_LIMITS.nodes,
      "Too many nodes",
    )
    .pipe(
      z.array(
        z.union([
          z.object({
            ...placed,
            tag: z.string(),
            svg: z.boolean(),
            attributes: z.array(z.tuple([z.string(), z.string()])).max(100),
            value: z.string().optional(),
            checked: z.boolean().optional(),
          }),
          z.object({ ...placed, text: z.string() }),
          z.object({ ...placed, piece: z.string() }),
        ]),
      ),
    ),
  seen: z.int(),
  focus: z.int().nullable(),
});
