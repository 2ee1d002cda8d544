import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { ContentBlock } from "@agentclientprotocol/sdk";
import { KiB } from "@trestle/protocol/limits";
import { findMentions } from "@trestle/protocol/mentions";
import { isInside } from "@trestle/system/files";
import type { Prompt, PromptFile } from "../../driver.ts";
import type { Capabilities } from "./messages.ts";

/** Those that every model API takes, and that a browser shows without running anything. */
export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const EMBEDDED_BYTES = 256 * KiB;
const LINKED_MENTIONS = 50;
const PLAN_INSTRUCTION =
  "Plan mode is on. Investigate and propose a plan. Do not edit files or run anything that changes them.";

export async function promptBlocks(
  prompt: Prompt,
  cwd: string,
  accepts: Capabilities,
  plan: boolean,
): Promise<ContentBlock[]> {
  const texts = [prompt.recap, prompt.text, plan && PLAN_INSTRUCTION];
  const mentions = findMentions(prompt.text)
    .slice(0, LINKED_MENTIONS)
    .map((name) => ({ name, path: resolve(cwd, name) }))
    .filter(({ path }) => isInside(cwd, path) && existsSync(path));
  return [
    ...texts.flatMap((text): ContentBlock[] => (text ? [{ type: "text", text }] : [])),
    ...mentions.map(link),
    ...(await Promise.all(prompt.attachments.map((file) => attachmentBlock(file, accepts)))),
  ];
}

function link({ name, path }: Pick<PromptFile, "name" | "path">): ContentBlock {
  return { type: "resource_link", name, uri: pathToFileURL(path).href };
}

/** Content is sent where it can be, since some agents may not read outside their folder. */
async function attachmentBlock(file: PromptFile, accepts: Capabilities): Promise<ContentBlock> {
  const { mimeType, path, size } = file;
  if (accepts.image && IMAGE_TYPES.includes(mimeType)) {
    return { type: "image", mimeType, data: await readFile(path, "base64") };
  }
  const bytes = accepts.embeddedContext && size <= EMBEDDED_BYTES ? await readFile(path) : null;
  if (!bytes || !isUtf8(bytes)) return link(file);
  return {
    type: "resource",
    resource: { uri: pathToFileURL(path).href, text: new TextDecoder().decode(bytes) },
  };
}
