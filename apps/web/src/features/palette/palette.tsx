import { useNavigate } from "@solidjs/router";
import fuzzysort from "fuzzysort";
import ChevronRight from "lucide-solid/icons/chevron-right";
import MessageSquare from "lucide-solid/icons/message-square";
import Search from "lucide-solid/icons/search";
import { createMemo, createSignal, type JSX, on } from "solid-js";
import { Dynamic } from "solid-js/web";
import { environmentOfThread, environments, marked } from "../../client/environments.ts";
import { Modal } from "../../ui/dialog.tsx";
import { isTouch } from "../../ui/media.ts";
import { createListCursor, OptionList } from "../../ui/option-list.tsx";
import { type Command, commands, runCommand } from "../../workbench/command-registry.ts";
import { closeDialog } from "../../workbench/dialog-host.tsx";
import { shortcutFor } from "../../workbench/keybindings.ts";
import { isOpenThread, threadPath } from "../../workbench/thread-state.tsx";
import { createTaskEntries } from "../tasks/palette-entries.ts";
import { createMessageEntries } from "./search-entries.ts";

const MOST_RESULTS = 50;
const RECENT_THREADS = 5;
const NAMES_ABOVE_MESSAGES = 6;

interface Entry extends Command {
  hint?: string;
  excerpt?: string[];
}

function matching(query: string, entries: Entry[]): Entry[] {
  const matches = fuzzysort.go(query, entries, {
    keys: ["title", "keywords"],
    limit: MOST_RESULTS,
    threshold: 0.2,
    // A match in the title beats an equal one in the keywords.
    scoreFn: (match) => Math.max(match[0]?.score ?? 0, match.score * 0.7),
  });
  return matches.map((match) => match.obj);
}

export default function Palette(): JSX.Element {
  const navigate = useNavigate();
  const [query, setQuery] = createSignal("");

  // Taken once, so that rows do not move under the cursor while agents work.
  const threadEntries = environments()
    .flatMap(({ threads }) => threads.snapshot())
    .filter((thread) => thread.status !== "destroyed")
    .sort((a, b) => Number(isOpenThread(b)) - Number(isOpenThread(a)) || b.updatedAt - a.updatedAt)
    .map((thread): Entry => {
      const environment = environmentOfThread(thread.id);
      const project = marked(environment?.projects.find(thread.projectId)?.name, environment);
      return {
        id: thread.id,
        title: thread.title,
        keywords: [project, thread.branch].join(" "),
        icon: MessageSquare,
        hint: isOpenThread(thread) ? project : `${project} · archived`,
        run: () => navigate(threadPath(thread)),
      };
    });
  const commandEntries = createMemo(() =>
    commands()
      .filter((command) => command.id !== "palette.open")
      .map((command): Entry => ({ ...command, hint: isTouch() ? undefined : shortcutFor(command.id) })),
  );
  const knownCommands = createMemo(on(query, () => commandEntries()));
  // One that arrives meanwhile, as from a plugin that is still starting, goes last until the next key.
  const lateCommands = (): Entry[] =>
    commandEntries().filter(({ id }) => knownCommands().every((known) => known.id !== id));
  const taskEntries = createTaskEntries();

  const messageEntries = createMessageEntries(query);

  const byName = createMemo((): Entry[] =>
    query().trim() === ""
      ? [...threadEntries.slice(0, RECENT_THREADS), ...knownCommands()]
      : matching(query(), [...knownCommands(), ...threadEntries, ...taskEntries()]),
  );
  const results = createMemo((): Entry[] => [
    ...byName().slice(0, NAMES_ABOVE_MESSAGES),
    // Loose matches of names must not push the messages out of sight.
    ...messageEntries(),
    ...byName().slice(NAMES_ABOVE_MESSAGES),
    ...(query().trim() === "" ? lateCommands() : matching(query(), lateCommands())),
  ]);
  const cursor = createListCursor(results, query, (entry) => {
    closeDialog();
    runCommand(entry);
  });

  return (
    <Modal label="Command palette" region="command-palette" class="max-w-xl">
      <div class="flex flex-none items-center gap-2.5 border-b px-3.5">
        <Search class="text-muted-foreground" />
        <input
          autofocus
          role="combobox"
          aria-expanded={cursor.items().length > 0}
          aria-label="Search threads and commands"
          placeholder="Search threads, messages and commands…"
          class="h-11 min-w-0 flex-1 text-base outline-none"
          onInput={(event) => setQuery(event.currentTarget.value)}
          onKeyDown={cursor.onKeyDown}
          {...cursor.fieldProps}
        />
      </div>
      <OptionList cursor={cursor} label="Results" whenEmpty="No thread or command matches." class="max-h-96">
        {(entry) => (
          <>
            <Dynamic component={entry.icon ?? ChevronRight} class="mx-0.5 text-muted-foreground" />
            <span class="min-w-0 flex-1 truncate py-0.5">
              {entry.excerpt?.map((piece, index) => (index % 2 === 1 ? <strong>{piece}</strong> : piece)) ??
                entry.title}
            </span>
            <span class="max-w-40 truncate text-muted-foreground text-xs">{entry.hint}</span>
          </>
        )}
      </OptionList>
    </Modal>
  );
}
