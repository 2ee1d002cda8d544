import { onCleanup } from "solid-js";
import { z } from "zod";
import { punish } from "../frames/watchdog.ts";
import type { UiPlugin } from "../ui-plugins.ts";

const TALLEST = 10_000;
const MOST_PER_SECOND = 2000;

const Pixels = z.number().nonnegative().transform(Math.ceil);

const TooltipLine = z.object({
  text: z.string().transform((text) => text.slice(0, 200)),
  tone: z.enum(["success", "warning", "danger", "info", "muted"]).optional().catch(undefined),
});
export type TooltipLine = z.output<typeof TooltipLine>;

const RawMessage = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("content-height"),
    height: Pixels.transform((height) => Math.min(height, TALLEST)),
  }),
  z.object({ type: z.literal("content-width"), width: Pixels }),
  z.object({
    type: z.literal("tooltip"),
    lines: z.preprocess((lines) => (Array.isArray(lines) ? lines.slice(0, 12) : []), z.array(TooltipLine)),
  }),
]);

/** Hears what a frame posts straight to its parent, while the calling component lives. */
export function hearRawMessages(
  plugin: UiPlugin,
  frame: HTMLIFrameElement,
  onMessage: (message: z.output<typeof RawMessage>) => void,
): void {
  let second = 0;
  let count = 0;
  const hear = (event: MessageEvent): void => {
    if (event.source === null || event.source !== frame.contentWindow) return;
    const now = Math.floor(performance.now() / 1000);
    count = now === second ? count + 1 : 1;
    second = now;
    if (count > MOST_PER_SECOND) {
      punish(plugin, "It sent the app more messages than it could keep up with.");
      return;
    }
    const message = RawMessage.safeParse(event.data).data;
    if (message) onMessage(message);
  };
  addEventListener("message", hear);
  onCleanup(() => removeEventListener("message", hear));
}
