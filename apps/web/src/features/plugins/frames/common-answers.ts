import type { Answers, CommonAppCalls } from "@trestle/protocol/frames";
import { z } from "zod";
import { copyText } from "../../../ui/browser.ts";
import { runForwardedKey } from "../../../workbench/keybindings.ts";
import { addToLog, type UiPlugin } from "../ui-plugins.ts";
import { checked } from "./link.ts";
import type { FrameStorage } from "./storage.ts";

const KeyPress = z.object({
  key: z.string().max(40),
  code: z.string().max(40),
  ctrlKey: z.boolean(),
  metaKey: z.boolean(),
  altKey: z.boolean(),
  shiftKey: z.boolean(),
  repeat: z.boolean(),
});

const Changes = z.array(z.tuple([z.string().nullable(), z.string().nullable()]));

/** A path in the app. Two slashes, or a backslash, would start another host's address. */
export const AppPath = z
  .string()
  .max(2048)
  .regex(/^\/(?![/\\])/);

interface Context {
  plugin: UiPlugin;
  element: HTMLIFrameElement;
  storage: FrameStorage;
  navigate(path: string): void;
}

export function commonAnswers({ plugin, element, storage, navigate }: Context): Answers<CommonAppCalls> {
  return {
    store: checked([Changes], storage.change),
    pressKey: checked([KeyPress], (press) => {
      if (document.activeElement === element) runForwardedKey(press);
    }),
    openLink: checked([z.string().max(8192)], (url) => {
      if (AppPath.safeParse(url).success) navigate(url);
      else openExternal(url);
    }),
    copy: checked([z.string()], (text) => {
      requireGesture("copy");
      return copyText(text);
    }),
    log: checked([z.enum(["info", "warn", "error"]), z.string().max(10_000)], (level, text) =>
      addToLog(plugin, level, `[browser] ${text}`),
    ),
  };
}

export function openExternal(url: string): void {
  if (!/^(https?|mailto):/i.test(url))
    throw new TypeError("Only http, https and mailto links can be opened.");
  requireGesture("open a link");
  window.open(url, "_blank", "noopener,noreferrer");
}

/** A click or a key in a frame counts for the page around it too. */
function requireGesture(action: string): void {
  if (!navigator.userActivation.isActive)
    throw new Error(`A plugin can ${action} only just after a click or a key.`);
}
