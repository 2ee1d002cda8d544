import { z } from "zod";

const Secrets = z.record(
  z.string().regex(/^[\w-]{1,200}$/, "Use only letters, digits, hyphens and underscores"),
  z.string().max(65_536),
);

/** One of the user's own MCP servers. `secrets` are a program's variables, or an address's headers. */
export const McpServer = z.lazy(() =>
  z.object({
    name: z
      .string()
      .regex(/^[\w-]{1,40}$/, "Use up to 40 letters, digits, hyphens and underscores")
      .refine((name) => name !== "trestle", "That name belongs to Trestle's own tools"),
    /** Null for every project. */
    projectId: z.string().nullable(),
    target: z.union([
      z.object({ command: z.string().min(1), args: z.array(z.string()) }),
      z.object({ url: z.url({ protocol: /^https?$/, error: "Give an http or https URL" }) }),
    ]),
    secrets: Secrets,
  }),
);
export type McpServer = z.infer<typeof McpServer>;

/** Only the names of its secrets leave the bridge. */
export type McpServerInfo = Omit<McpServer, "secrets"> & { secretNames: string[] };
