import { createReadStream, existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { UNPACKAGED_NAMES } from "@trestle/protocol/plugin";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import { Unpack } from "tar";
import { formatOf, LARGEST_PACKAGE, manifestNames } from "../../formats/formats.ts";
import type { Source } from "../../model/description.ts";
import { tally } from "./listing.ts";

/** Unpacks a `.tgz` into an empty folder, and finds the plugin: at the top, or in one folder as `npm pack` has it. */
export async function unpackArchive(file: string, folder: string, shownAs: string): Promise<Source> {
  await extract(file, folder, shownAs);
  const roots = [folder, ...(await readdir(folder)).map((name) => join(folder, name))];
  const found = roots.filter((root) => manifestNames().some((name) => existsSync(join(root, name))));
  if (found.length > 1 && found[0] !== folder)
    throw new Refusal("BAD_REQUEST", `${shownAs} holds several plugins. Unpack it, and add them one by one.`);
  const source = { root: found[0] ?? folder, shownAs };
  const format = formatOf(source);
  await format.restoreModes?.(source, format.manifest);
  return source;
}

function extract(file: string, cwd: string, shownAs: string): Promise<void> {
  const count = tally(shownAs, LARGEST_PACKAGE);
  const input = createReadStream(file);
  return new Promise((resolve, reject) => {
    const fail = (error: unknown): false => {
      input.destroy();
      const problem = `${shownAs} cannot be unpacked (${messageOf(error)}). Pack it again, with "npm pack" or "tar czf".`;
      reject(error instanceof Refusal ? error : new Refusal("BAD_REQUEST", problem));
      return false;
    };
    // A header states its file's size, so one that is too large is refused before it is written.
    const filter = (path: string, { size }: { size: number }): boolean => {
      if (input.errored || path.split("/").some((part) => UNPACKAGED_NAMES.includes(part))) return false;
      try {
        count({ path, size });
        return true;
      } catch (error) {
        return fail(error);
      }
    };
    // Strict, so that a path or a link that leads out fails the whole and is not just skipped.
    const unpack = new Unpack({ cwd, strict: true, preserveOwner: false, filter });
    input.on("error", fail).pipe(unpack.on("error", fail).on("close", resolve));
  });
}
