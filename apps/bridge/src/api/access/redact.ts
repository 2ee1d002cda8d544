import type { Session } from "@trestle/protocol/access";
import type { Plugin } from "@trestle/protocol/plugin";
import type { ThreadDetail } from "@trestle/protocol/thread";
import type { ItemBody } from "@trestle/protocol/transcript";

// Failures quote providers' commands and programs' logs, which are not for guests.

const WITHHELD = "Something went wrong. Only the owner can see the details.";

export function noticeFor({ role }: Session, notice: Extract<ItemBody, { type: "notice" }>): ItemBody {
  if (role !== "guest") return notice;
  return { type: "notice", level: notice.level, text: notice.level === "error" ? WITHHELD : notice.text };
}

export function pluginFor({ role }: Session, plugin: Plugin): Plugin {
  return role === "guest"
    ? { ...plugin, error: plugin.error && WITHHELD, linkedPath: null, sandbox: null }
    : plugin;
}

/** A quota tells of the owner's account, and not of the thread. */
export function detailFor({ role }: Session, detail: ThreadDetail): ThreadDetail {
  return role === "guest" ? { ...detail, quota: [] } : detail;
}

/** A request to visit a page is a sign-in, whose address and code would let anyone finish it. */
export function questionFor(body: Extract<ItemBody, { type: "question" }>): ItemBody {
  if (body.question.url === null) return body;
  return {
    ...body,
    question: { message: "The agent asks the owner to open a web page.", fields: [], url: null },
  };
}
