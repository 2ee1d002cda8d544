import { explainGrants, grantsBeyond } from "@trestle/protocol/grants";
import type { Grants, PluginConfinement, Refused } from "@trestle/protocol/sandbox";

/** Beside the manifest and not in it, since PlaneAI refuses a manifest with a key that it does not know. */
export const NEEDS_FILE = "trestle-sandbox.json";

export interface BackendCommand {
  argv: string[];
  env: NodeJS.ProcessEnv;
  /** A sandbox stands between, which tells of a signal by its exit code. */
  isWrapped?: boolean;
}

export interface Enclosure {
  pluginId: string;
  /** Null for all but Trestle's home. */
  grants: Grants | null;
  /** Its package, and its own folders. */
  root: string;
  readable: string[];
  writable: string[];
  runsAgents: boolean;
  /** How many descriptors it inherits. */
  descriptors: number;
}

export interface BackendSandbox {
  /** Why this machine can make none. */
  problem(): Promise<string | null>;
  enclose(command: BackendCommand, enclosure: Enclosure): Promise<BackendCommand>;
  onRefusal(listener: (pluginId: string, refused: Refused) => void): void;
}

/** What a plugin is confined to: the user's choice, or else what it declares. */
export function grantsOf(chosen: PluginConfinement | null, declared: Grants | null): Grants | null {
  return chosen?.all ? null : (chosen ?? declared);
}

/** In plain words, how much less confined a plugin asks to be than when the user turned it on. */
export function widening(agreed: Grants | null, declared: Grants | null): string[] {
  if (!agreed) return [];
  return declared
    ? explainGrants(grantsBeyond(declared, agreed))
    : ["Use all of your files and the whole network"];
}
