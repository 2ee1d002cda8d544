import { ProviderKey } from "@trestle/protocol/provider";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import { z } from "zod";

const DEADLINE_MS = 30_000;
const PLATFORM = `${process.platform}-${process.arch === "arm64" ? "aarch64" : process.arch.replace("x64", "x86_64")}`;

const Launch = z.object({
  args: z.array(z.string()).default([]),
  env: z.record(z.string(), z.string()).optional(),
});
/** A name with its version, and nothing that a package manager would take for an option, a path or an address. */
const Package = Launch.extend({ package: z.string().regex(/^(@\w[\w.-]*\/)?\w[\w.-]*((@|==)\w[\w.+-]*)?$/) });
const Binary = Launch.extend({
  archive: z.url({ protocol: /^https?$/ }),
  sha256: z.string().optional(),
  cmd: z.string(),
});

export type Distribution =
  | ({ kind: "npm"; bin?: string } & z.infer<typeof Package>)
  | ({ kind: "uvx" } & z.infer<typeof Package>)
  | ({ kind: "binary" } & z.infer<typeof Binary>);

const Distributions = z
  .object({
    npx: Package.optional().catch(undefined),
    uvx: Package.optional().catch(undefined),
    binary: z.record(z.string(), Binary.optional().catch(undefined)).optional(),
  })
  .transform(({ npx, uvx, binary }): Distribution | null => {
    const build = binary?.[PLATFORM];
    if (npx) return { kind: "npm", ...npx };
    if (build) return { kind: "binary", ...build };
    return uvx ? { kind: "uvx", ...uvx } : null;
  });

const Entry = z.object({
  id: ProviderKey,
  name: z.string().transform((name) => name.slice(0, 60)),
  version: z.string(),
  description: z.string().catch(""),
  distribution: Distributions,
});
export type RegistryEntry = z.infer<typeof Entry>;

/** The format still changes, so an entry that cannot be read is left out. */
const Registry = z.object({ agents: z.array(Entry.nullable().catch(null)) });

export async function fetchRegistry(url: string): Promise<RegistryEntry[]> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(DEADLINE_MS) });
    if (!response.ok) throw new Error(`It answered with status ${response.status}`);
    const parsed = Registry.safeParse(await response.json());
    if (!parsed.success) throw new Error("It is not a list of agents");
    return parsed.data.agents.filter((entry) => entry !== null);
  } catch (error) {
    throw new Refusal(
      "PRECONDITION_FAILED",
      `The registry at ${url} could not be read: ${messageOf(error)}. Check the connection, and try again.`,
    );
  }
}
