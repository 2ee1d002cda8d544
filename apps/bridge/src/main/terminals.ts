import type { Services } from "./services.ts";
import type { Shutdown } from "../platform/shutdown.ts";
import type { Database } from "../platform/database.ts";
import { SignalSockets } from "../runtime/signal-sockets.ts";
import { Ports } from "../runtime/ports.ts";
import { ProjectScripts } from "../features/setup/scripts.ts";
import { ThreadVariables } from "../runtime/variables.ts";
import { Terminals } from "../runtime/terminals/terminals.ts";
import { TerminalStore } from "../runtime/terminals/store.ts";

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
