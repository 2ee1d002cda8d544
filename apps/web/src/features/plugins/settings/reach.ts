import { sumUpGrants } from "@trestle/protocol/grants";
import type { Grants } from "@trestle/protocol/sandbox";

/** What a backend may use, a line each. */
export function explainReach(grants: Grants | null): string[] {
  if (!grants) return ["Your files and the network, but not Trestle's home"];
  const more = sumUpGrants(grants);
  return more.length > 0
    ? ["Its own folders, and only this besides:", ...more]
    : ["Only its own folders, and no network"];
}
