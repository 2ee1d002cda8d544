import { renameSync, statSync } from "node:fs";
import { MiB } from "@trestle/protocol/limits";
import pino, { type Logger } from "pino";

export type { Logger };

const ROTATE_AT_BYTES = 10 * MiB;

export function openLog(path: string): Logger {
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  if (size > ROTATE_AT_BYTES) renameSync(path, `${path}.1`);
  const file = pino.destination({ dest: path, mkdir: true, sync: true, mode: 0o600, maxLength: MiB });
  // A log that cannot be written must not end the bridge.
  file.on("error", () => {});
  return pino({ base: null, timestamp: pino.stdTimeFunctions.isoTime }, file);
}
