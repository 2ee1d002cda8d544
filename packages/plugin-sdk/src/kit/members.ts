import {
  type ButtonContext,
  blockName,
  COMMAND_ID,
  MENTION_SIGNS,
  type Offer,
  type OfferedButton,
  PANEL_NAME,
  RENDERER_NAME,
  WEB_HALF_LIMITS,
} from "@trestle/protocol/web-half";
import type { ComponentType } from "react";
import type { NamedView, PluginButton, WebMembers } from "../web-members.ts";
import { demand, isComponent, isText, matches } from "./arguments.ts";

type Described = Pick<
  Offer,
  "buttons" | "badges" | "mentions" | "pages" | "sections" | "languages" | "tools"
>;
type Kind = "page" | Parameters<typeof blockName>[0];
type AnyComponent = ComponentType<Record<string, unknown>>;

const ROOM = { page: "pages", section: "sections", code: "renderers", tool: "renderers" } as const;
const LEVELS = ["info", "warning", "error"];

/** What a web half has registered through Trestle's members: in a frame, and in an author's tests. */
export class Members {
  private readonly buttons = new Map<string, OfferedButton & { run(context: never): unknown }>();
  private readonly views = new Map<string, { kind: Kind; name: string; title: string; component: unknown }>();
  private readonly badges = new Map<string, Offer["badges"][number]>();
  private readonly mentions = new Map<string, Offer["mentions"]>();

  constructor(private readonly change: (work: () => unknown) => void) {}

  /** By a `blockName`, or "page:" and a page's name. */
  component(name: string): AnyComponent | undefined {
    return this.views.get(name)?.component as AnyComponent | undefined;
  }

  async press(id: string, context: ButtonContext): Promise<string | null> {
    const button = this.buttons.get(id);
    if (!button) throw new Error("That button is gone.");
    const result = await button.run(context as never);
    return typeof result === "string" ? result : null;
  }

  describe(): Described {
    const viewsOf = (kind: Kind): Offer["pages"] =>
      [...this.views.values()]
        .filter((view) => view.kind === kind)
        .map(({ name, title }) => ({ name, title }));
    return {
      buttons: [...this.buttons.values()].map(({ run: _, ...button }) => button),
      badges: [...this.badges.values()],
      mentions: [...this.mentions.values()].flat(),
      pages: viewsOf("page"),
      sections: viewsOf("section"),
      languages: viewsOf("code").map(({ name }) => name),
      tools: viewsOf("tool").map(({ name }) => name),
    };
  }

  createApi(): WebMembers {
    return {
      messages: { addAction: (action) => this.addButton("message", action, action.role) },
      threads: {
        setBadge: this.setBadge,
        addHeaderButton: (button) => this.addButton("header", button),
        addMenuItem: (item) => this.addButton("menu", item),
      },
      composer: {
        addButton: (button) => this.addButton("composer", button),
        setMentionItems: this.setMentionItems,
      },
      pages: { register: (page) => this.addNamed("page", page) },
      sidebar: { addSection: (section) => this.addNamed("section", section) },
      markdown: {
        registerCodeBlock: ({ language, component }) => this.addView("code", language, language, component),
      },
      timeline: {
        registerToolRenderer: ({ tool, component }) => this.addView("tool", tool, tool, component),
      },
    };
  }

  private readonly setBadge: WebMembers["threads"]["setBadge"] = (threadId, badge) => {
    demand(isText(threadId), "setBadge takes a thread's id.");
    if (!badge) return this.change(() => this.badges.delete(threadId));
    const { label, tooltip, level = "info" } = badge;
    demand(
      isText(label) && LEVELS.includes(level),
      `A badge needs a label, and its level is one of ${LEVELS.join(", ")}.`,
    );
    requireRoom(this.badges.size - Number(this.badges.has(threadId)), "badges");
    this.change(() =>
      this.badges.set(threadId, { threadId, label, level, tooltip: tooltip ? String(tooltip) : null }),
    );
  };

  private readonly setMentionItems: WebMembers["composer"]["setMentionItems"] = (
    items,
    { trigger: sign = "#" } = {},
  ) => {
    demand(MENTION_SIGNS.includes(sign), `A trigger is ${MENTION_SIGNS.join(" or ")}.`);
    demand(Array.isArray(items) && items.every((item) => isText(item?.label)), "Each mention needs a label.");
    requireRoom(items.length - 1, "mentions");
    const mentions = items.map(({ label, description = "", insert = label, projectId }) => ({
      ...{ sign, label, description: String(description), insert: String(insert) },
      projectId: projectId ? String(projectId) : null,
    }));
    this.change(() => this.mentions.set(sign, mentions));
  };

  private addButton(
    place: OfferedButton["place"],
    button: PluginButton<never>,
    role?: "user" | "agent",
  ): () => void {
    const { label } = button;
    const id = `${place}:${button.id}`;
    demand(
      matches(button.id, COMMAND_ID),
      "A button's id takes 1 to 32 lowercase letters, digits and hyphens.",
    );
    demand(isText(label) && typeof button.run === "function", "A button needs a label and a run function.");
    demand([undefined, "user", "agent"].includes(role), 'A role is "user" or "agent".');
    requireRoom(
      [...this.buttons.values()].filter((each) => each.place === place && each.id !== id).length,
      "buttons",
    );
    return this.put(this.buttons, id, {
      id,
      place,
      label,
      role: role ?? null,
      run: (context) => button.run(context),
    });
  }

  private addNamed(kind: "page" | "section", { name, title, component }: NamedView): () => void {
    demand(
      matches(name, PANEL_NAME) && isText(title),
      `A ${kind} needs a title, and a name of 1 to 64 letters, digits, _ and -.`,
    );
    return this.addView(kind, name, title, component);
  }

  private addView(kind: Kind, name: string, title: string, component: unknown): () => void {
    demand(
      matches(name, RENDERER_NAME),
      "A language or a tool is named by 1 to 100 letters, digits and any of _ . + # -",
    );
    demand(isComponent(component), `"${name}" needs a component.`);
    requireRoom(
      [...this.views.values()].filter((each) => each.kind === kind && each.name !== name).length,
      ROOM[kind],
    );
    return this.put(this.views, kind === "page" ? `page:${name}` : blockName(kind, name), {
      kind,
      name,
      title,
      component,
    });
  }

  private put<Entry>(entries: Map<string, Entry>, key: string, entry: Entry): () => void {
    this.change(() => entries.set(key, entry));
    return () => this.change(() => entries.get(key) === entry && entries.delete(key));
  }
}

function requireRoom(taken: number, kind: (typeof ROOM)[Kind] | "buttons" | "badges" | "mentions"): void {
  if (taken >= WEB_HALF_LIMITS[kind])
    throw new RangeError(`A plugin can have ${WEB_HALF_LIMITS[kind]} ${kind} of a kind.`);
}
