import { kit } from "@trestle/plugin-sdk/kit";
import react from "react";
import * as jsxRuntime from "react/jsx-runtime";
import reactDom from "react-dom";
import { createPortal } from "./parts/portal.tsx";

/** What a bundle reads as it is imported, in place of its own copies of these. */
export function supplyHost(): void {
  Reflect.set(globalThis, "__t3PluginHost", {
    react,
    reactDom: { ...reactDom, createPortal },
    jsxRuntime,
    ...kit,
  });
}
