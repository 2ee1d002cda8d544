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
import react from "react";
import * as jsxRuntime from "react/jsx-runtime";
import reactDom from "react-dom";
import { createPortal } from "./parts/portal.tsx";
import { ui } from "./ui.tsx";

/** What a bundle reads as it is imported, in place of its own copies of these. */
export function supplyHost(): void {
  Reflect.set(globalThis, "__t3PluginHost", {
    react,
    reactDom: { ...reactDom, createPortal },
    jsxRuntime,
    atom: { family, keepAlive, make, map, readable, setIdleTTL, transform, withLabel, writable },
    atomReact: { RegistryContext, useAtomMount, useAtomRefresh, useAtomSet, useAtomSubscribe, useAtomValue },
    ui,
  });
}
