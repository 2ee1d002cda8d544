import type { Environment } from "./environment.ts";
import { environments } from "./environments.ts";

/** Explains that an environment runs another version than the one that served this page. */
export function versionMismatch(environment: Environment): string | undefined {
  const [main] = environments();
  const [ours, theirs] = [main?.status()?.version, environment.status()?.version];
  if (!ours || !theirs || ours === theirs) return undefined;
  const older = theirs.localeCompare(ours, "en", { numeric: true }) < 0 ? environment : main;
  return `${environment.name()} runs Trestle ${theirs}, and this page is from ${ours}, so some things may fail there. Update Trestle on ${older?.name()}.`;
}
