// What Trestle adds to a web half's API. T3 Code has none of it.
import type { ComponentType } from "react";
import type { Unregister } from "#contract/members";
import type { Awaitable } from "./shared.ts";

/** The app draws it. A failure of `run` is shown as a toast. */
export interface PluginButton<Context, Result = unknown> {
  id: string;
  label: string;
  run(context: Context): Awaitable<Result>;
}

export interface MessageAction
  extends PluginButton<{ threadId: string; itemId: number; role: "user" | "agent"; text: string }> {
  /** Without it, the action is on the messages of both. */
  role?: "user" | "agent";
}

export type ThreadButton = PluginButton<{ threadId: string; projectId: string }>;

/** `threadId` is null on the home page. Text that `run` returns is put into the message at the caret. */
export type ComposerButton = PluginButton<{
  threadId: string | null;
  projectId: string | null;
  text: string;
}>;

export interface Badge {
  label: string;
  tooltip?: string;
  level?: "info" | "warning" | "error";
}

export interface MentionItem {
  label: string;
  description?: string;
  /** What takes the place of the typed word. By default, the label. */
  insert?: string;
  /** Without one, it is offered in every project. */
  projectId?: string;
}

export interface NamedView {
  /** Letters, digits, `_` and `-`. */
  name: string;
  title: string;
  component: ComponentType;
}

export interface CodeBlockRenderer {
  language: string;
  component: ComponentType<{ code: string; language: string }>;
}

export interface ToolRenderer {
  /** A name that the call's title holds, such as `plg_notes_read`. */
  tool: string;
  component: ComponentType<{
    threadId: string;
    title: string;
    status: "completed" | "failed";
    /** Its arguments as JSON. */
    input: string | null;
    output: string;
  }>;
}

export interface WebMembers {
  readonly messages: { addAction(action: MessageAction): Unregister };
  readonly threads: {
    /** One for each thread, on its row. Null takes it away. */
    setBadge(threadId: string, badge: Badge | null): void;
    addHeaderButton(button: ThreadButton): Unregister;
    addMenuItem(item: ThreadButton): Unregister;
  };
  readonly composer: {
    addButton(button: ComposerButton): Unregister;
    /** Replaces what the plugin offers after that sign, which is `#` by default. */
    setMentionItems(items: MentionItem[], options?: { trigger?: "#" | "@" }): void;
  };
  /** A page is at `/plugins/<plugin id>/<name>`, in the sidebar and in the palette. */
  readonly pages: { register(page: NamedView): Unregister };
  readonly sidebar: { addSection(section: NamedView): Unregister };
  /** This and `timeline` read conversations, so they need `threads.read` in the manifest. */
  readonly markdown: { registerCodeBlock(renderer: CodeBlockRenderer): Unregister };
  readonly timeline: { registerToolRenderer(renderer: ToolRenderer): Unregister };
}
