import { dirname } from "node:path";
import { readTextFile } from "@trestle/system/files";
import { parseJson } from "@trestle/system/json";
import { makeSyncedFolder, saveFile } from "@trestle/system/synced-files";
import type { z } from "zod";

/** Secrets stay out of the database and the config file, in JSON that only the user can read. */
export class SecretFile<Value> {
  /** The schema must give a default for a file that is not there. */
  constructor(
    private readonly path: string,
    private readonly schema: z.ZodType<Value>,
  ) {}

  read(): Value {
    const text = readTextFile(this.path);
    return this.schema.parse(text ? parseJson(this.path, text, "jsonc") : undefined);
  }

  write(value: Value): void {
    makeSyncedFolder(dirname(this.path), 0o700);
    saveFile(this.path, JSON.stringify(value, null, 2), { mode: 0o600 });
  }
}
