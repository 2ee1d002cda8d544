import type { FoundText } from "@trestle/protocol/conversation";
import { LIMITS } from "@trestle/protocol/limits";
import ChevronDown from "lucide-solid/icons/chevron-down";
import ChevronUp from "lucide-solid/icons/chevron-up";
import X from "lucide-solid/icons/x";
import { createEffect, createSignal, type JSX, on, onCleanup } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { createQuery } from "../../client/query.tsx";
import { IconButton } from "../../ui/button.tsx";
import { findCommand, runCommand } from "../../workbench/command-registry.ts";
import { useThread } from "../../workbench/thread-context.ts";

const PAUSE_MS = 150;

interface Props {
  /** Grows each time that the user asks for the bar. */
  asked: number;
  onFound(found: FoundText | undefined): void;
  onClose(): void;
}

/** The bridge searches, since the page has only the end of a thread, and much of that folded. */
export default function FindBar(props: Props): JSX.Element {
  const { api } = useEnvironment();
  const threadId = useThread().thread.id;
  let field!: HTMLInputElement;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const [text, setText] = createSignal("");
  const [place, setPlace] = createSignal(0);
  const search = createQuery(async () =>
    text() ? api.transcript.find.query({ threadId, text: text() }) : [],
  );
  const found = (): FoundText[] => search.value() ?? [];
  const goTo = (index: number): void => {
    setPlace((index + found().length) % found().length || 0);
    props.onFound(found()[place()]);
  };
  createEffect(on(search.value, () => goTo(-1), { defer: true }));
  createEffect(
    on(
      () => props.asked,
      () => [field.focus(), field.select()],
    ),
  );
  onCleanup(() => clearTimeout(timer));
  const close = (): void => {
    props.onFound(undefined);
    props.onClose();
    runCommand(findCommand("composer.focus"));
  };
  const status = (): string => {
    if (!text() || search.loading()) return "";
    const more = found().length === LIMITS.foundInThread ? "+" : "";
    return (
      search.problem() ?? (found().length === 0 ? "Not found" : `${place() + 1} of ${found().length}${more}`)
    );
  };
  return (
    <search class="above-toasts flex flex-none items-center gap-1 border-b py-1 pr-2 pl-4">
      <input
        ref={field}
        aria-label="Find in this thread"
        placeholder="Find in this thread"
        maxLength={200}
        class="h-7 min-w-0 flex-1 outline-none pointer-coarse:text-[16px]"
        onInput={() => {
          clearTimeout(timer);
          timer = setTimeout(() => setText(field.value), PAUSE_MS);
        }}
        onKeyDown={(event) => {
          if (event.key === "Enter") goTo(place() + (event.shiftKey ? 1 : -1));
          if (event.key === "Escape") close();
        }}
      />
      <span role="status" class="truncate px-1 text-muted-foreground text-xs tabular-nums">
        {status()}
      </span>
      <IconButton
        icon={ChevronUp}
        label="Earlier match"
        disabled={found().length < 2}
        onClick={() => goTo(place() - 1)}
      />
      <IconButton
        icon={ChevronDown}
        label="Later match"
        disabled={found().length < 2}
        onClick={() => goTo(place() + 1)}
      />
      <IconButton icon={X} label="Close find" onClick={close} />
    </search>
  );
}
