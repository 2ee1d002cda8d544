import type { Host } from "@trestle/plugin-sdk/sidecar-ui";
import type { Methods } from "../model.ts";

export function call<Name extends keyof Methods>(
  host: Host,
  name: Name,
  ...[params]: Parameters<Methods[Name]>
): Promise<ReturnType<Methods[Name]>> {
  return host.call(name, params);
}

export const reasonOf = (error: unknown): string =>
  (error instanceof Error ? error.message : String(error)).replace(/^plugin RPC error -?\d+: /, "");
