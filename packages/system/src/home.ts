import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { expandHome } from "./files.ts";

export function resolveHome(flag: string | undefined): string {
  return resolve(expandHome(flag || process.env.TRESTLE_HOME || join(homedir(), ".trestle")));
}

/** Where things are in a home folder. */
export class HomePaths {
  readonly database: string;
  readonly config: string;
  readonly lock: string;
  readonly runFile: string;
  readonly log: string;
  readonly processes: string;
  readonly agentProcesses: string;
  readonly worktrees: string;
  readonly vaults: string;
  readonly editJournals: string;
  readonly indexes: string;
  readonly attachments: string;
  readonly agents: string;
  readonly secrets: string;
  readonly plugins: string;
  readonly keybindings: string;
  readonly cache: string;
  readonly sandboxes: string;
  readonly parcels: string;

  constructor(readonly root: string) {
    this.database = join(root, "trestle.db");
    this.config = join(root, "config.json");
    this.lock = join(root, "bridge.lock");
    this.runFile = join(root, "bridge.json");
    this.log = join(root, "logs", "bridge.log");
    this.processes = join(root, "processes");
    this.agentProcesses = join(root, "agent-processes");
    this.worktrees = join(root, "worktrees");
    this.vaults = join(root, "vaults");
    this.editJournals = join(root, "edits");
    this.indexes = join(root, "indexes");
    this.attachments = join(root, "attachments");
    this.agents = join(root, "agents");
    this.secrets = join(root, "secrets");
    this.plugins = join(root, "plugins");
    this.keybindings = join(root, "keybindings.json");
    this.cache = join(root, "code-cache");
    this.sandboxes = join(root, "sandboxes");
    this.parcels = join(root, "parcels");
  }
}
