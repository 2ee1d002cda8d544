import { host } from "./host.ts";

export const { RegistryContext, useAtomMount, useAtomRefresh, useAtomSet, useAtomSubscribe, useAtomValue } =
  host.atomReact;
