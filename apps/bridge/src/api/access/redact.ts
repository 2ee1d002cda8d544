import type { Session } from "@trestle/protocol/access";
import type { Plugin } from "@trestle/protocol/plugin";
import type { ItemBody } from "@trestle/protocol/transcript";

// Failures quote providers' commands and programs' logs, which are not for guests.

const WITHHELD = "Something went wrong. Only the owner can see the details.";

export function noticeFor({ role }: Session, notice: Extract<ItemBody, { type: "notice" }>): ItemBody {
  if (role !== "guest") return notice;
  return { type: "notice", level: notice.level, text: notice.level === "error" ? WITHHELD : notice.text };
}

export function pluginFor({ role }: Session, plugin: Plugin): Plugin {
  return role === "guest" ? { ...plugin, error: plugin.error && WITHHELD, linkedPath: null } : plugin;
}
