import { realpath } from "node:fs/promises";
import { isAbsolute, resolve } from "node:path";
import { isInside } from "@trestle/system/files";

export type Located = { real: string } | { problem: "outside" | "link-out" | "missing" };

/** Finds a relative path below a folder, following links only as far as they stay in it. */
export async function locate(folder: string, path: string): Promise<Located> {
  if (isAbsolute(path) || !isInside(folder, resolve(folder, path))) return { problem: "outside" };
  const found = await Promise.all([realpath(folder), realpath(resolve(folder, path))]).catch(() => null);
  if (!found) return { problem: "missing" };
  const [root, real] = found;
  return isInside(root, real) ? { real } : { problem: "link-out" };
}
