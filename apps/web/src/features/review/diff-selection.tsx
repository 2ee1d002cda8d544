import { quoted } from "@trestle/protocol/quoted";
import MessageSquare from "lucide-solid/icons/message-square";
import { createSignal, type JSX, onCleanup, Show } from "solid-js";
import { Button } from "../../ui/button.tsx";
import { linesLabel } from "../composer/quoting.ts";
import { SelectionBar } from "../composer/selection-bar.tsx";
import { type Line, numberOf } from "../timeline/diff-rows.ts";
import { drawnLines } from "./diff-block.tsx";

function selectedIn(diff: HTMLElement): Line[] {
  const selection = getSelection();
  if (!selection || selection.isCollapsed || !diff.contains(selection.anchorNode)) return [];
  const range = selection.getRangeAt(0);
  const cells = [...diff.querySelectorAll("[data-line]")].filter((cell) => range.intersectsNode(cell));
  // A triple click ends at the very start of the next line.
  if (cells.length > 1 && range.endOffset === 0 && cells.at(-1)?.contains(range.endContainer)) cells.pop();
  return [...new Set(cells.flatMap((cell) => drawnLines.get(cell) ?? []))];
}

interface Props {
  path: string;
  diff(): HTMLElement;
  onComment(lines: Line[]): void;
}

/** What can be done with the lines that are selected in one file's diff. */
export function DiffSelection(props: Props): JSX.Element {
  const [lines, setLines] = createSignal<Line[]>([]);
  const read = (): unknown => setLines(selectedIn(props.diff()));
  document.addEventListener("selectionchange", read);
  onCleanup(() => document.removeEventListener("selectionchange", read));
  const takeLines = (): Line[] => {
    const taken = lines();
    getSelection()?.removeAllRanges();
    return taken;
  };
  const quote = (): string => {
    const taken = takeLines();
    const kept = taken.filter(({ sign }) => sign !== "-");
    const numbers = (kept.length > 0 ? kept : taken).map(numberOf);
    const place = linesLabel(props.path, Math.min(...numbers), Math.max(...numbers));
    return quoted(place, taken.map(({ sign, text }) => sign + text).join("\n"), "diff");
  };
  return (
    <Show when={lines().length > 0}>
      <SelectionBar take={quote}>
        <Button size="sm" onClick={() => props.onComment(takeLines())}>
          <MessageSquare />
          Comment
        </Button>
      </SelectionBar>
    </Show>
  );
}
