import type { HostAtom, HostAtomReact } from "./kit/atom-types.ts";
import type { HostUi } from "./kit/ui-types.ts";

function outsideTheApp(): never {
  throw new Error(
    'A web half runs in the app. In a test, import "@trestle/plugin-sdk/testing-web" before it.',
  );
}

/** What the app puts on `globalThis` before a web half is imported. It has React's modules too. */
export const host: { atom: HostAtom; atomReact: HostAtomReact; ui: HostUi } =
  Reflect.get(globalThis, "__t3PluginHost") ?? outsideTheApp();
