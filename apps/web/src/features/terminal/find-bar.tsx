import ChevronDown from "lucide-solid/icons/chevron-down";
import ChevronUp from "lucide-solid/icons/chevron-up";
import Search from "lucide-solid/icons/search";
import X from "lucide-solid/icons/x";
import { createSignal, type JSX, onCleanup, onMount } from "solid-js";
import { IconButton } from "../../ui/button.tsx";
import { IS_APPLE } from "../../workbench/bindings.ts";
import type { Emulator } from "./emulator.ts";

export function FindButton(props: { onClick(): void }): JSX.Element {
  return (
    <IconButton
      icon={Search}
      label="Find in terminal"
      title={`Find (${IS_APPLE ? "⌘F" : "Ctrl+Shift+F"})`}
      size="icon-sm"
      onClick={() => props.onClick()}
    />
  );
}

export function FindBar(props: { emulator: Emulator; onClose(): void }): JSX.Element {
  const { search } = props.emulator;
  const [tally, setTally] = createSignal("");
  let field!: HTMLInputElement;

  const listener = search.onDidChangeResults(({ resultIndex, resultCount }) => {
    if (resultCount === 0) setTally("No match");
    // Past its limit, the search no longer counts.
    else setTally(resultIndex < 0 ? `${resultCount}+` : `${resultIndex + 1} of ${resultCount}`);
  });
  onMount(() => field.focus());
  onCleanup(() => {
    listener.dispose();
    search.clearDecorations();
  });

  const find = (direction: "findNext" | "findPrevious", incremental = false): void => {
    search[direction](field.value, { incremental, decorations: props.emulator.colours.matches });
    if (field.value === "") setTally("");
  };
  // What is sought is usually recent, so the search starts at the end and goes up.
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Enter") find(event.shiftKey ? "findNext" : "findPrevious");
    if (event.key !== "Escape") return;
    event.preventDefault();
    props.onClose();
  };

  return (
    <search class="popover absolute top-0 right-4 z-10 flex max-w-[calc(100%-2rem)] items-center gap-0.5 p-1">
      <input
        ref={field}
        aria-label="Find"
        placeholder="Find"
        class="w-36 min-w-0 px-1.5 outline-none"
        autocapitalize="off"
        spellcheck={false}
        onInput={() => find("findPrevious", true)}
        onKeyDown={onKeyDown}
      />
      <output class="min-w-14 flex-none px-1 text-right text-muted-foreground text-xs tabular-nums">
        {tally()}
      </output>
      <IconButton
        icon={ChevronUp}
        label="Earlier match"
        size="icon-sm"
        onClick={() => find("findPrevious")}
      />
      <IconButton icon={ChevronDown} label="Later match" size="icon-sm" onClick={() => find("findNext")} />
      <IconButton icon={X} label="Close find" size="icon-sm" onClick={() => props.onClose()} />
    </search>
  );
}
