import { isLoopback } from "@trestle/protocol/pairing-link";
import type { Environment } from "../../client/environment.ts";

export const isLocal = (url: string): boolean => isLoopback(new URL(url).hostname);

export const isUnencrypted = (url: string): boolean => url.startsWith("http:") && !isLocal(url);

/** A bridge that knows only its loopback address is better reached the way this browser reaches it, unless that is a tunnel. */
export function bestAddress(named: string, environment: Environment): string {
  return isLocal(named) && !environment.tunnel ? environment.url : named;
}
