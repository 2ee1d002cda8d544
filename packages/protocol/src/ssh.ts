import { z } from "zod";

/** It stands in addresses, and in `KEY@NAME`. */
export const SshName = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,39}$/u, "A name has up to 40 letters, digits, dots and dashes");

/** What `ssh` takes after its options. With a dash at its start, it would be one of them. */
export const SshDestination = z
  .string()
  .trim()
  .regex(
    /^[\w[][\w.@:/[\]%+-]{0,254}$/,
    "Give a host from your SSH config, user@host, or ssh://user@host:port",
  );

/**
 * `confirming` waits for the user to agree to the plan. `offline` and `stopped` are looked at again by themselves,
 * and `blocked` is not, since SSH has a question or has refused. `incompatible` has to be upgraded.
 */
export type SshState =
  | "connecting"
  | "confirming"
  | "installing"
  | "connected"
  | "offline"
  | "stopped"
  | "blocked"
  | "incompatible";

/** An environment that the main bridge reaches through SSH. */
export interface SshEnvironment {
  /** The same as its name. */
  id: string;
  name: string;
  destination: string;
  state: SshState;
  version: string | null;
  /** Null while it is being added. */
  environmentId: string | null;
  /** What is being done, or why it is not connected. */
  detail: string | null;
  /** While it is `confirming`, what will be done on the machine. */
  plan: string[];
}
