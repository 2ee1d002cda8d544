import { host } from "./host.ts";

export type { ReadContext as AtomContext, Registry } from "./kit/atom-types.ts";

export const { RegistryContext, useAtomMount, useAtomRefresh, useAtomSet, useAtomSubscribe, useAtomValue } =
  host.atomReact;
