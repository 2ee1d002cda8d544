import type { Attachment, Message } from "@trestle/protocol/thread";
import type { Connection } from "./connection.ts";

export interface LocalFile {
  id: string;
  file: File;
}

/** A message as it is written, with its files still in the browser. */
export interface Outgoing {
  id: string;
  text: string;
  files: LocalFile[];
  steers?: boolean;
}

export function attachmentPath(threadId: string, { id, name }: Attachment): string {
  return `/api/threads/${threadId}/attachments/${id}/${encodeURIComponent(name)}`;
}

export function describeFile({ id, file }: LocalFile): Attachment {
  return { id, name: file.name || "file", mimeType: file.type, size: file.size };
}

/** Uploads the files, and returns the message that refers to them. Doing it twice is harmless. */
export async function upload(
  connection: Connection,
  threadId: string,
  { id, text, files, steers }: Outgoing,
): Promise<Message> {
  const put = (local: LocalFile): Promise<Response> =>
    connection.fetch(attachmentPath(threadId, describeFile(local)), { method: "PUT", body: local.file });
  await Promise.all(files.map(put));
  return { id, text, steers, attachments: files.map(describeFile) };
}
