import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { z } from "zod";

// Node parses a module without running it only behind a flag, hence the process.
const FLAGS = ["--experimental-vm-modules", "--no-warnings", "--input-type=module"];
const PARSE = `
  import { text } from "node:stream/consumers";
  import { SourceTextModule } from "node:vm";
  try {
    const module = new SourceTextModule(await text(process.stdin));
    const imports = module.dependencySpecifiers;
    if (imports.length === 0) await module.link(() => {});
    console.log(JSON.stringify({ imports, hasDefault: imports.length > 0 || "default" in module.namespace }));
  } catch ({ message }) {
    console.log(JSON.stringify({ mistake: message }));
  }`;

const Parsed = z.union([
  z.object({ imports: z.array(z.string()), hasDefault: z.boolean() }),
  z.object({ mistake: z.string() }),
]);

const FIX = "Build it with t3PluginWeb from the SDK, and name the result in the manifest.";

/** Throws for a web half that no browser could import. None of its code runs. */
export async function checkWebHalf(file: string): Promise<void> {
  const options = { input: readFileSync(file), encoding: "utf8" } as const;
  const parsed = Parsed.parse(
    JSON.parse(spawnSync(process.execPath, [...FLAGS, "-e", PARSE], options).stdout),
  );
  if ("mistake" in parsed) throw new Error(`${file} is not a JavaScript module (${parsed.mistake}). ${FIX}`);
  const unreachable = parsed.imports.find((name) => !/^(https?|data):/.test(name));
  if (unreachable !== undefined)
    throw new Error(`${file} imports "${unreachable}", which a frame cannot load. ${FIX}`);
  if (!parsed.hasDefault)
    throw new Error(`${file} has no default export. Export the object with "activate".`);
}
