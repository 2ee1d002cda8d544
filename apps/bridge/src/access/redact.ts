import type { Session } from "@trestle/protocol/access";
import type { Plugin } from "@trestle/protocol/plugin";
import type { ItemBody, TranscriptEvent, TranscriptItem } from "@trestle/protocol/transcript";

// Failures quote providers' commands and programs' logs, which are not for guests.

const WITHHELD = "Something went wrong. Only the owner can see the details.";

function redactBody(body: ItemBody): ItemBody {
  if (body.type !== "notice") return body;
  return { type: "notice", level: body.level, text: body.level === "error" ? WITHHELD : body.text };
}

export function pageFor<Page extends { items: TranscriptItem[] }>({ role }: Session, page: Page): Page {
  if (role !== "guest") return page;
  return { ...page, items: page.items.map((item) => ({ ...item, body: redactBody(item.body) })) };
}

export function eventsFor({ role }: Session, events: TranscriptEvent[]): TranscriptEvent[] {
  if (role !== "guest") return events;
  return events.map(({ change, ...event }) => ({
    ...event,
    change: change.type === "set" ? { type: "set", body: redactBody(change.body) } : change,
  }));
}

export function pluginFor({ role }: Session, plugin: Plugin): Plugin {
  return role === "guest" ? { ...plugin, error: plugin.error && WITHHELD, linkedPath: null } : plugin;
}
