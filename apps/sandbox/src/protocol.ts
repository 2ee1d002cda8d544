// What the bridge, a warden and the program inside a sandbox tell each other.

/** Holds the policy as JSON. The program in the sandbox does not get it. */
export const POLICY_VARIABLE = "TRESTLE_SANDBOX";

/** Short, since the library keeps sockets there. It is hidden, so that no sandbox finds another's. */
export const RUN_FOLDERS = `/tmp/trestle-sandboxes-${process.getuid?.()}`;

export const LOOPBACK_HOST = /^(?:localhost|127\.0\.0\.1|\[::1\]):(\d+)$/;

/** Everything is readable and nothing is writable but for these. The most specific rule for a path wins. */
export interface FileRules {
  hidden: string[];
  readable: string[];
  writable: string[];
  /** Read-only, within what is writable. */
  frozen: string[];
}

/** Enough for a sandbox that leaves the network alone. */
export interface FilePolicy {
  /** The whole paths of the programs that the library runs. */
  tools: Partial<Record<"bash" | "bwrap" | "socat" | "rg", string>>;
  /** A hidden folder with nothing in it. The library leaves placeholders in the folder that it is called in. */
  emptyFolder: string;
  files: FileRules;
}

export interface Policy extends FilePolicy {
  /** The program's whole environment. */
  env: NodeJS.ProcessEnv;
  temporaryFolder: string;
  /** The bridge's socket, and the name by which it knows this sandbox. */
  bridge: { socket: string; subject: string };
  /** Always allowed. */
  hosts: string[];
  /** Refused with no question and no report. */
  quietHosts: string[];
  opening: Openings;
  /** Attempts to write here are not reported. */
  unwatched: string[];
  /** How many descriptors the program inherits. */
  descriptors: number;
  /** For a program of a thread. */
  workplace?: Workplace;
}

/** What the bridge can change while a sandbox runs. */
export interface Openings {
  hosts: string[];
  /** The servers in the thread's other sandboxes. */
  ports: PortPair[];
}

export interface PortPair {
  inside: number;
  outside: number;
}

export interface Workplace {
  /** Its ports that may have the same number on the machine. */
  ownPorts: number[];
  hasTerminal: boolean;
  furnishing: Furnishing;
}

/** What is laid out before the program starts. That is done from within, where a link can lead nowhere. */
export interface Furnishing {
  /** `to` gets a link to each thing in `from`, but for the paths that are `apart`. */
  home: { from: string; to: string; apart: string[] };
  folders: string[];
  links: { path: string; target: string }[];
  /** These take the place of what the sandbox has made there itself, which is set aside. */
  grantedLinks: Furnishing["links"];
  copies: { path: string; source: string }[];
}

export interface Destination {
  host: string;
  port: number;
}

export type WardenReport =
  | { type: "hello"; subject: string }
  | ({ type: "ask"; id: number } & Destination)
  | { type: "refused"; path: string }
  | { type: "listening"; ports: PortPair[] };

export type BridgeOrder = { type: "answer"; id: number; allowed: boolean } | ({ type: "open" } & Openings);

/** A `connection` comes with its socket. */
export type ToInside =
  | { type: "start"; argv: string[]; workplace: Workplace; ports: number[] }
  | { type: "ports"; ports: number[] }
  | { type: "connection"; port: number }
  | { type: "signal"; name: NodeJS.Signals };

export type FromInside = { type: "listening"; ports: number[] } | { type: "connection"; port: number };
