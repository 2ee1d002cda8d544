import type { Services } from "../services.ts";
import type { Shutdown } from "../shutdown.ts";
import type { Database } from "../storage/database.ts";
import { SignalSockets } from "../terminal-agents/signal-sockets.ts";
import { Ports } from "../workspace/ports.ts";
import { ProjectScripts } from "../workspace/scripts.ts";
import { ThreadVariables } from "../workspace/variables.ts";
import { Terminals } from "./service.ts";
import { TerminalStore } from "./store.ts";

type Base = Pick<
  Services,
  | "access"
  | "address"
  | "config"
  | "environment"
  | "log"
  | "paths"
  | "projects"
  | "searchPath"
  | "threads"
  | "transcripts"
>;

export interface TerminalServices {
  scripts: ProjectScripts;
  signalSockets: SignalSockets;
  terminals: Terminals;
  variables: ThreadVariables;
}

export function createTerminalServices(base: Base, database: Database, shutdown: Shutdown): TerminalServices {
  const signalSockets = new SignalSockets(base.paths);
  const variables = new ThreadVariables({ ...base, ports: new Ports(base.threads), signalSockets });
  const terminals = new Terminals({ ...base, store: new TerminalStore(database), variables });
  shutdown.add(async () => {
    signalSockets.closeAll();
    // A demo's home is deleted, so nothing may stay behind in it.
    if (base.environment.demo) await terminals.endAll();
    await terminals.leave();
  });
  return {
    scripts: new ProjectScripts({ ...base, database, terminals }),
    signalSockets,
    terminals,
    variables,
  };
}
