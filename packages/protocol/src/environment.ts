import type { Session } from "./access.ts";
import type { PluginTest, TestReport } from "./plugin-test.ts";
import type { Thread } from "./thread.ts";

export interface EnvironmentStatus {
  version: string;
  protocol?: number;
  pid: number;
  url: string;
  environmentId: string;
  name: string;
  demo: boolean;
  session: Session;
}

export interface ServeOptions {
  home: string;
  host?: string;
  port?: number;
  basePath?: string;
  publicUrl?: string;
  plugins: boolean;
  /** Replaces `home` with a throwaway one. */
  demo: boolean;
  /** How long `pairingUrl` works, if not for as long as any link. */
  linkLifetimeMs?: number;
}

/** Why a bridge shuts down. Agents that talk through pipes outlive a restart, and end with a stop. */
export type Leaving = "stop" | "restart";

/** The CLI's script that starts the next bridge, if not the same one. With null, a service is about to start it. */
export type Successor = string | null | undefined;

export interface MachineLoad {
  /** The processes that wanted a core, over the last minute. */
  average: number;
  cores: number;
}

export interface RunningBridge {
  home: string;
  port: number;
  pairingUrl: string;
  warnings: string[];
  threads(): Thread[];
  /** Settles once the bridge has shut down, whoever asked for it. */
  stopped: Promise<{ leaving: Leaving; successor: Successor }>;
  stop(leaving?: Leaving, successor?: Successor): Promise<void>;
}

/** One line of "trestle doctor". Only a `problem` keeps Trestle from working. */
export interface Check {
  name: string;
  status: "ok" | "missing" | "problem";
  detail: string;
  fix: string | null;
}

/** What the bridge's bundle exports. The CLI loads it only to serve, and for what needs no running bridge. */
export interface BridgeModule {
  serve(options: ServeOptions): Promise<RunningBridge>;
  examineHome(home: string): Promise<Check[]>;
  testPlugin(test: PluginTest): Promise<TestReport>;
}
