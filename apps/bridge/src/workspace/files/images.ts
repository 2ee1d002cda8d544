import { lookup } from "mrmime";

// SVG is left out: it is source code, and is reviewed as such.
const SHOWN = /^image\/(png|apng|jpeg|gif|webp|avif|bmp)$/;

export function imageType(path: string): string | null {
  const type = lookup(path) ?? "";
  return SHOWN.test(type) ? type : null;
}

export const imageUrl = (type: string, bytes: Buffer): string =>
  `data:${type};base64,${bytes.toString("base64")}`;
