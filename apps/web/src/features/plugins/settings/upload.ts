import { KiB } from "@trestle/protocol/limits";
import type { Plugin } from "@trestle/protocol/plugin";
import type { Connection } from "../../../client/connection.ts";
import type { LocalFolder } from "./local-folder.ts";

/** Small enough for progress to move within a large file, and for a reverse proxy's default limit. */
const PIECE_BYTES = 512 * KiB;
const FILES_AT_ONCE = 4;

/** Sends a folder and installs it. `onSent` is told the size of each piece that has arrived. */
export async function uploadPlugin(
  { api, fetch }: Connection,
  { name, files }: LocalFolder,
  signal: AbortSignal,
  onSent: (bytes: number) => void,
): Promise<Plugin> {
  const listing = files.map(({ path, file }) => ({ path, size: file.size }));
  const uploadId = await api.plugins.beginUpload.mutate({ name, files: listing });
  const waiting = files.entries();
  const sendWaiting = async (): Promise<void> => {
    for (const [index, { path, file }] of waiting) {
      // An empty file is one empty piece.
      for (let start = 0; start === 0 || start < file.size; start += PIECE_BYTES) {
        const body = await file
          .slice(start, start + PIECE_BYTES)
          .arrayBuffer()
          .catch(() => {
            throw new Error(`${path} has changed or cannot be read. Choose the folder again.`);
          });
        await fetch(`/api/plugin-uploads/${uploadId}/${index}`, { method: "PUT", body, signal });
        onSent(body.byteLength);
      }
    }
  };
  try {
    await Promise.all(Array.from({ length: FILES_AT_ONCE }, sendWaiting));
  } catch (error) {
    // If this cannot be said either, the upload expires by itself.
    api.plugins.cancelUpload.mutate({ uploadId }).catch(() => {});
    throw error;
  }
  return api.plugins.finishUpload.mutate({ uploadId });
}
