import { isOlder, PROTOCOL } from "@trestle/protocol/versions";
import type { Environment } from "./environment.ts";
import { environments } from "./environments.ts";

export const versionOf = ({ status, tunnel }: Environment): string | undefined =>
  tunnel?.()?.version ?? status()?.version;

export const isIncompatible = ({ isMain, status, tunnel }: Environment): boolean =>
  tunnel
    ? tunnel()?.state === "incompatible"
    : !isMain && status() !== undefined && status()?.protocol !== PROTOCOL;

/** Whether it runs an older version than the environment that served this page. */
export function isBehind(environment: Environment): boolean {
  const [ours, theirs] = [environments()[0]?.status()?.version, versionOf(environment)];
  return Boolean(ours && theirs && isOlder(theirs, ours));
}

/** Explains that an environment runs another version than the one that served this page. */
export function versionMismatch(environment: Environment): string | undefined {
  const [main] = environments();
  const [ours, theirs] = [main?.status()?.version, versionOf(environment)];
  if (!ours || !theirs || (ours === theirs && !isIncompatible(environment))) return undefined;
  const effect = isIncompatible(environment)
    ? "and the two cannot work together"
    : "so some things may fail there";
  const older = isOlder(ours, theirs) ? main : environment;
  return `${environment.name()} runs Trestle ${theirs}, and this page is from ${ours}, ${effect}. Upgrade Trestle on ${older?.name()}.`;
}
