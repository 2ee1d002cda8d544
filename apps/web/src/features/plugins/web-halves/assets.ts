import type { Answers } from "@trestle/protocol/frames";
import type { WebHalfAppCalls } from "@trestle/protocol/web-half";
import { onCleanup } from "solid-js";
import { z } from "zod";
import { checked } from "../frames/link.ts";
import type { UiPlugin } from "../ui-plugins.ts";

/** The request carries the user's token, so a name must not be able to lead to another route. */
const AssetName = z
  .string()
  .max(1024)
  .transform((name) => name.split("/").filter((segment) => segment !== "." && segment !== ""))
  .refine((segments) => segments.length > 0 && !segments.includes(".."), "Name a file inside assets/.")
  .transform((segments) => segments.map(encodeURIComponent).join("/"));

export function assetAnswers({ environment, id }: UiPlugin): Answers<Pick<WebHalfAppCalls, "readAsset">> {
  const appUrls = new Map<string, string>();
  onCleanup(() => appUrls.forEach(URL.revokeObjectURL));
  return {
    readAsset: checked([AssetName], async (path) => {
      const blob = await (await environment.fetch(`/api/plugins/${id}/assets/${path}`)).blob();
      const appUrl = appUrls.get(path) ?? (await urlInApp(blob));
      if (appUrl) appUrls.set(path, appUrl);
      return { bytes: await blob.arrayBuffer(), type: blob.type, appUrl };
    }),
  };
}

/** A blob URL has the app's origin, so nothing that can hold a script gets one. */
async function urlInApp(blob: Blob): Promise<string | null> {
  if (blob.type.startsWith("image/svg")) {
    const escaped = encodeURIComponent(await blob.text()).replace(
      /['()]/g,
      (mark) => `%${mark.charCodeAt(0).toString(16)}`,
    );
    return `data:image/svg+xml,${escaped}`;
  }
  return /^(image|font)\/[\w.-]+$/.test(blob.type) ? URL.createObjectURL(blob) : null;
}
