import { appendFile, mkdir, rename, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { Transform } from "node:stream";
import { SIDECAR_LIMITS } from "./limits.ts";

/**
 * Passes a sidecar's stderr through, and keeps it in a file. A full file becomes `<file>.1`, in place of the one
 * before. A disk that refuses is no reason to stop the sidecar.
 */
export function stderrLog(file: string): Transform {
  let size: number | undefined;
  const keep = async (chunk: Buffer): Promise<void> => {
    if (size === undefined) {
      await mkdir(dirname(file), { recursive: true });
      size = (await stat(file).catch(() => null))?.size ?? 0;
    }
    const full = size + chunk.length > SIDECAR_LIMITS.logBytes;
    size = (full ? 0 : size) + chunk.length;
    if (full) await rename(file, `${file}.1`);
    await appendFile(file, chunk, { mode: 0o600 });
  };
  return new Transform({
    transform(chunk: Buffer, _, done) {
      const passOn = (): void => done(null, chunk);
      keep(chunk).then(passOn, passOn);
    },
  });
}
