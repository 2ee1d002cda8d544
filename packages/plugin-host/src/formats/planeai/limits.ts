import { KiB, MiB } from "@trestle/protocol/limits";

export const NEWEST_API = 8;

export const DEADLINE_MS = {
  call: 5000,
  /** For the provider methods that may have to launch an agent. */
  launch: 30_000,
  tool: 30_000,
  cancellation: 3000,
  shutdown: 3000,
  event: 90_000,
  background: 40 * 60_000,
} as const;

export const SIDECAR_LIMITS = {
  /** With its newline. */
  frameBytes: 64 * KiB,
  manifestBytes: MiB,
  /** How far a sidecar may fall behind with reading its input. */
  unreadBytes: 8 * MiB,
  waitingEvents: 1000,
  /** For `stderr.log`, and again for the one before it. */
  logBytes: MiB,
} as const;

const RESERVED = [
  "plugin.handshake",
  "plugin.shutdown",
  "plugin.taskLifecycle",
  "plugin.sessionLifecycle",
  "$/cancelRequest",
  "tool.call",
];

/** Whether only the host may send it. */
export const isReserved = (method: string): boolean =>
  RESERVED.includes(method) || method.startsWith("provider.");
