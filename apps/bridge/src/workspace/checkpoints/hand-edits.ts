import type { HandEdit } from "../../records/checkpoints.ts";
import { leadOf, type ThreadCheckout } from "../checkouts.ts";
import { foldersAbove, type RawPath, rawPath } from "../git/raw-paths.ts";
import { replayEdit } from "../git/replay-edit.ts";
import type { Item, Items } from "./items.ts";

/**
 * The files as they would be if only the user's edits had been made to `before`. Where an edit changes lines that
 * `before` does not have, those lines are taken as the user saved them. `after` gives what an edit does not say.
 */
export async function withHandEdits(
  checkout: ThreadCheckout,
  { before, after }: Record<"before" | "after", Items>,
  edits: HandEdit[],
): Promise<Items> {
  const items = new Map(before);
  const lead = rawPath(leadOf(checkout));
  const within = (path: RawPath): RawPath | null => (path.startsWith(lead) ? path.slice(lead.length) : null);
  const under = (all: Items, top: RawPath): [RawPath, Item][] =>
    [...all].filter(([path]) => path === top || path.startsWith(`${top}/`));
  for (const edit of edits) {
    const [path, to] = [within(edit.path), edit.type === "move" ? within(edit.to) : null];
    // What was moved in from another repository has no past here.
    if (path === null) for (const entry of to === null ? [] : under(after, to)) items.set(...entry);
    else if (edit.type === "folder") items.set(path, { type: "folder", mode: edit.mode });
    else if (edit.type === "write") {
      const was = items.get(path);
      const blob =
        edit.before && was?.type === "file" && was.blob && !was.filtered && was.blob !== edit.before
          ? await replayEdit(checkout, { from: edit.before, to: edit.after, onto: was.blob })
          : edit.after;
      items.set(path, {
        type: "file",
        mode: was?.mode ?? edit.mode,
        blob,
        ignored: after.get(path)?.ignored,
      });
    } else
      for (const [each, item] of under(items, path)) {
        items.delete(each);
        if (to !== null) items.set(to + each.slice(path.length), item);
      }
    for (const above of foldersAbove(to ?? path ?? "")) {
      const folder = after.get(above);
      if (folder?.type === "folder" && !items.has(above)) items.set(above, folder);
    }
  }
  return items;
}
