import type { NewPairing } from "@trestle/protocol/access";
import { formatPairingLink, parsePairingLink } from "@trestle/protocol/pairing-link";
import type { Environment } from "../../client/environment.ts";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { bestAddress } from "./addresses.ts";

/** Makes a pairing link, and shows it with its QR code. */
export async function makeLink(environment: Environment, terms: NewPairing): Promise<void> {
  const { url, expiresAt } = await environment.api.access.pair.mutate(terms);
  const link = parsePairingLink(url);
  const best = link ? formatPairingLink({ ...link, address: bestAddress(link.address, environment) }) : url;
  openDialog(() => import("./link-dialog.tsx"), { url: best, role: terms.role, expiresAt }, environment);
}
