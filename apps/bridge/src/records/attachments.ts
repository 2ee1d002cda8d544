import { randomUUID } from "node:crypto";
import { createWriteStream, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { cp, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { Refusal } from "@trestle/protocol/refusal";
import type { Attachment } from "@trestle/protocol/thread";
import { makeSyncedFolder, syncFolder } from "@trestle/system/synced-files";

type AttachmentName = Pick<Attachment, "id" | "name">;

async function copyIfThere(from: string, to: string): Promise<void> {
  if (existsSync(from)) await cp(from, to, { recursive: true });
}

/** Files sent with messages, and images that agents send back. They are kept outside the worktree, so they never show up as changes. */
export class Attachments {
  constructor(private readonly folder: string) {}

  /** The end of the name is kept, because agents tell a file's type by it. */
  pathOf(threadId: string, { id, name }: AttachmentName): string {
    return join(this.folder, threadId, `${id}-${name.replace(/[^\w.-]+/g, "_").slice(-100)}`);
  }

  async store(threadId: string, attachment: AttachmentName, content: Readable): Promise<void> {
    const path = this.pathOf(threadId, attachment);
    const partial = `${path}.${randomUUID()}`;
    makeSyncedFolder(dirname(path));
    try {
      await pipeline(content, createWriteStream(partial, { flush: true }));
      await rename(partial, path);
      syncFolder(dirname(path));
    } finally {
      await rm(partial, { force: true });
    }
  }

  /** At once, so that it keeps its place among what the agent says. */
  storeImage(threadId: string, mimeType: string, bytes: Buffer): Attachment {
    const name = `image.${mimeType.replace("image/", "")}`;
    const image = { id: randomUUID(), name, mimeType, size: bytes.length };
    mkdirSync(join(this.folder, threadId), { recursive: true });
    writeFileSync(this.pathOf(threadId, image), bytes);
    return image;
  }

  copyAll(from: string, to: string): Promise<void> {
    return this.copyOut(from, join(this.folder, to));
  }

  copyOut(threadId: string, folder: string): Promise<void> {
    return copyIfThere(join(this.folder, threadId), folder);
  }

  copyIn(folder: string, threadId: string): Promise<void> {
    return copyIfThere(folder, join(this.folder, threadId));
  }

  removeAll(threadId: string): Promise<void> {
    return rm(join(this.folder, threadId), { recursive: true, force: true });
  }

  requireUploaded(threadId: string, attachments: AttachmentName[]): void {
    const missing = attachments.find((attachment) => !existsSync(this.pathOf(threadId, attachment)));
    if (missing) throw new Refusal("NOT_FOUND", `"${missing.name}" has not been uploaded. Attach it again.`);
  }
}
