import { useNavigate } from "@solidjs/router";
import TextSearch from "lucide-solid/icons/text-search";
import { type Accessor, createEffect, createSignal, onCleanup } from "solid-js";
import type { Environment } from "../../client/environment.ts";
import { environments, marked } from "../../client/environments.ts";
import type { Command } from "../../workbench/command-registry.ts";
import { threadPath } from "../../workbench/thread-state.tsx";

export interface MessageEntry extends Command {
  hint: string | undefined;
  /** The title in pieces. Those at odd positions matched. */
  excerpt: string[];
}

const PAUSE_MS = 120;
const LEAD_CHARACTERS = 30;

/** Splits an excerpt at the match that it holds least often, which says most about where the hit is. */
function placeOf(excerpt: string[]): Record<"before" | "match" | "after", string> {
  const matches = excerpt.filter((_, position) => position % 2 === 1);
  const times = matches.map((match) => matches.filter((other) => other === match).length);
  const at = 2 * times.indexOf(Math.min(...times)) + 1;
  return {
    before: excerpt.slice(0, at).join(""),
    match: excerpt[at] ?? "",
    after: excerpt.slice(at + 1).join(""),
  };
}

/** The messages that match what is typed in the palette. Each environment's are added when it answers. */
export function createMessageEntries(query: Accessor<string>): Accessor<MessageEntry[]> {
  const navigate = useNavigate();
  const [entries, setEntries] = createSignal<MessageEntry[]>([]);
  createEffect(() => {
    const text = query().trim().slice(0, 200);
    let current = true;
    setEntries([]);
    const search = async (environment: Environment): Promise<void> => {
      const { api, threads, isAway } = environment;
      if (isAway()) return;
      // The palette is of use without them, and the connection's own banner says what is wrong.
      const hits = await api.search.transcripts.query({ query: text }).catch(() => []);
      if (!current) return;
      setEntries((others) => [
        ...others,
        ...hits.map(({ threadId, item, excerpt: [lead = "", ...rest] }) => ({
          id: `${threadId} ${item}`,
          title: [lead, ...rest].join(""),
          // The match must fit on the row.
          excerpt: [lead.length > LEAD_CHARACTERS ? `…${lead.slice(-LEAD_CHARACTERS)}` : lead, ...rest],
          hint: marked(threads.find(threadId)?.title, environment),
          icon: TextSearch,
          run() {
            const place = { item: String(item), ...placeOf([lead, ...rest]) };
            navigate(`${threadPath({ id: threadId })}?${new URLSearchParams(place)}`);
          },
        })),
      ]);
    };
    const timer = text.length > 1 ? setTimeout(() => environments().forEach(search), PAUSE_MS) : undefined;
    onCleanup(() => {
      current = false;
      clearTimeout(timer);
    });
  });
  return entries;
}
