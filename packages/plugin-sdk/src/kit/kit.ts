import {
  RegistryContext,
  useAtomMount,
  useAtomRefresh,
  useAtomSet,
  useAtomSubscribe,
  useAtomValue,
} from "@effect/atom-react";
import {
  family,
  keepAlive,
  make,
  map,
  readable,
  setIdleTTL,
  transform,
  withLabel,
  writable,
} from "effect/reactivity/Atom";
import { ui } from "./ui.tsx";

/** What stands behind the SDK's `atom`, `atom-react` and `ui`: in a frame, and in an author's tests. */
export const kit = {
  atom: { family, keepAlive, make, map, readable, setIdleTTL, transform, withLabel, writable },
  atomReact: { RegistryContext, useAtomMount, useAtomRefresh, useAtomSet, useAtomSubscribe, useAtomValue },
  ui,
};
