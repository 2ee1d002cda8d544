import { useNavigate } from "@solidjs/router";
import {
  BUTTON_PLACES,
  COMMAND_ID,
  MENTION_SIGNS,
  type Offer,
  PANEL_NAME,
  RENDERER_NAME,
  WEB_HALF_LIMITS,
} from "@trestle/protocol/web-half";
import Puzzle from "lucide-solid/icons/puzzle";
import { type Accessor, createEffect, createMemo, indexArray, mapArray, onCleanup } from "solid-js";
import { z } from "zod";
import { announceCommands, registerCommands } from "../../../workbench/command-registry.ts";
import { addStyles } from "../../../workbench/look.ts";
import {
  type Panel,
  pluginPanelCommand,
  pluginPanelId,
  registerPanels,
} from "../../../workbench/panel-registry.ts";
import { useThread } from "../../../workbench/thread-context.ts";
import { pagePath } from "./page.tsx";
import type { Frame } from "./state.ts";
import { addRunningHalf, type RunningHalf } from "./state.ts";

const { panels, commands, titleCharacters, styleCharacters } = WEB_HALF_LIMITS;

export const clipped = (characters: number): z.ZodType<string> =>
  z.string().transform((text) => text.slice(0, characters));

const Title = clipped(titleCharacters);
const Views = z.array(z.object({ name: z.string().regex(PANEL_NAME), title: Title }));
const Renderers = z.array(z.string().regex(RENDERER_NAME)).max(WEB_HALF_LIMITS.renderers);
const Button = z.object({
  id: Title,
  place: z.enum(BUTTON_PLACES),
  label: clipped(40),
  role: z.enum(["user", "agent"]).nullable(),
});
const Badge = z.object({
  threadId: Title,
  label: clipped(24),
  tooltip: clipped(280).nullable(),
  level: z.enum(["info", "warning", "error"]),
});
const Mention = z.object({
  sign: z.enum(MENTION_SIGNS),
  label: Title,
  description: Title,
  insert: clipped(4000),
  projectId: Title.nullable(),
});

export const OfferSchema: z.ZodType<Offer> = z.object({
  panels: Views.max(panels),
  pages: Views.max(WEB_HALF_LIMITS.pages),
  sections: Views.max(WEB_HALF_LIMITS.sections),
  languages: Renderers,
  tools: Renderers,
  buttons: z.array(Button).max(WEB_HALF_LIMITS.buttons * BUTTON_PLACES.length),
  badges: z.array(Badge).max(WEB_HALF_LIMITS.badges),
  mentions: z.array(Mention).max(WEB_HALF_LIMITS.mentions * MENTION_SIGNS.length),
  commands: z
    .array(z.object({ id: z.string().regex(COMMAND_ID), title: Title, keywords: clipped(1000) }))
    .max(commands),
  parts: z.array(Title).max(32),
  settingsPanel: z.boolean(),
  collapseOnScroll: z.boolean(),
  // Assets' URLs have been written into them, and may be whole images.
  styles: z
    .array(z.string())
    .max(1000)
    .refine((sheets) => sheets.join("").length <= 2 * styleCharacters, "Too much CSS"),
});

/** Puts what a web half has registered into the app, for as long as the calling component lives. */
export function applyOffer(half: RunningHalf, frame: Accessor<Frame | undefined>): void {
  const { plugin, offer, Slot } = half;
  addRunningHalf(half);

  const offeredPanels = createMemo(
    mapArray(
      () => offer.panels.map(({ name }) => name),
      (name): Panel => ({
        id: pluginPanelId(plugin.key, name),
        environmentId: plugin.environment.id,
        get title() {
          return offer.panels.find((panel) => panel.name === name)?.title ?? name;
        },
        component() {
          const { thread } = useThread();
          return <Slot surface={{ kind: "panel", name, threadId: thread.id }} />;
        },
      }),
    ),
  );
  registerPanels(offeredPanels);
  announceCommands(() => offeredPanels().map(pluginPanelCommand));

  registerCommands(() =>
    (half.leads() ? offer.commands : []).map(({ id, title, keywords }) => ({
      id: `plugin.${plugin.id}.${id}`,
      title,
      keywords: `${keywords} ${plugin.name}`,
      icon: Puzzle,
      run: () => frame()?.runCommand(id),
    })),
  );

  const navigate = useNavigate();
  registerCommands(() =>
    (half.leads() ? offer.pages : []).map(({ name, title }) => ({
      id: `plugin.${plugin.id}.page.${name}`,
      title: `Go to ${title}`,
      keywords: plugin.name,
      icon: Puzzle,
      run: () => navigate(pagePath(half, name)),
    })),
  );

  createEffect(
    indexArray(
      () => (half.leads() ? offer.styles : []),
      (css) => createEffect(() => onCleanup(addStyles(plugin.id, css(), `injected ${plugin.id}`))),
    ),
  );
}
