import { FRAME_LABEL } from "@trestle/protocol/frames";
import { isLoopback } from "@trestle/protocol/pairing-link";
import { BASE_PATH } from "../../../client/base-path.ts";
import type { UiPlugin } from "../ui-plugins.ts";

const PROBE_MS = 3000;
const LABEL_CHARACTERS = 63;

const domain = isLoopback(location.hostname)
  ? "localhost"
  : document.querySelector("base")?.dataset.wildcardDomain;

const urlOn = (id: string, format: string): string =>
  `${location.protocol}//${(FRAME_LABEL + id).slice(0, LABEL_CHARACTERS)}.${domain}:${location.port}${BASE_PATH}/frame/${format}`;

let leadsHere: Promise<boolean> | undefined;

/** A browser gives each host name a process, so a frame that spins there stalls nothing else. */
export async function frameUrl({ id, format }: UiPlugin): Promise<string> {
  // Safari, a proxy or a certificate may not know the name. A frame that failed to load could not say so.
  leadsHere ??= domain
    ? fetch(urlOn(id, format), { signal: AbortSignal.timeout(PROBE_MS) }).then(
        ({ ok }) => ok,
        () => false,
      )
    : Promise.resolve(false);
  return (await leadsHere) ? urlOn(id, format) : `${BASE_PATH}/frame/${format}`;
}
