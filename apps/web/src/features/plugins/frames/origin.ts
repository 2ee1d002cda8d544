import { FRAME_LABEL } from "@trestle/protocol/frames";
import { isLoopback } from "@trestle/protocol/pairing-link";
import { createSignal } from "solid-js";
import { BASE_PATH } from "../../../client/base-path.ts";
import type { UiPlugin } from "../ui-plugins.ts";

const PROBE_MS = 3000;
const LABEL_CHARACTERS = 63;

const domain = isLoopback(location.hostname)
  ? "localhost"
  : document.querySelector("base")?.dataset.wildcardDomain;

const urlOn = (id: string, format: string): string =>
  `${location.protocol}//${(FRAME_LABEL + id).slice(0, LABEL_CHARACTERS)}.${domain}:${location.port}${BASE_PATH}/frame/${format}`;

const [leadsHere, setLeadsHere] = createSignal(domain ? undefined : false);

// Safari, a proxy or a certificate may not know such names, and a frame that failed to load could not say so.
if (domain)
  fetch(urlOn("probe", "t3"), { signal: AbortSignal.timeout(PROBE_MS) }).then(
    ({ ok }) => setLeadsHere(ok),
    () => setLeadsHere(false),
  );

export const knowsFrameHosts = (): boolean => leadsHere() !== undefined;

/** A browser gives each host name a process, so a frame that spins there stalls nothing else. */
export const frameUrl = ({ id, format }: UiPlugin): string =>
  leadsHere() ? urlOn(id, format) : `${BASE_PATH}/frame/${format}`;
