import ArrowDown from "lucide-solid/icons/arrow-down-from-line";
import ArrowUp from "lucide-solid/icons/arrow-up-from-line";
import { type JSX, type ParentProps, Show } from "solid-js";
import { Button, IconButton } from "../../ui/button.tsx";
import { count } from "../../ui/format.ts";
import type { Line } from "../timeline/diff-rows.ts";

const STEP = 20;

/** The unchanged lines before a hunk, or after the last. */
export interface Gap {
  /** Its first line, in the new file. */
  start: number;
  size: number;
  /** What makes a line's new number its old one. */
  shift: number;
}

/** How many lines of a gap show below the hunk before it, and above the one after. */
export interface Revealed {
  down: number;
  up: number;
}

export function gapsOf(hunks: Line[][], lineCount: number): Gap[] {
  return [...hunks, []].map(([first], index) => {
    const last = hunks[index - 1]?.at(-1);
    const start = (last?.newNumber ?? 0) + 1;
    const end = first ? first.newNumber - Number(first.sign !== "-") : lineCount;
    return {
      start,
      size: lineCount > 0 ? Math.max(0, end - start + 1) : 0,
      shift: last ? last.oldNumber - last.newNumber : 0,
    };
  });
}

/** The hunks, each grown by what is revealed of the gaps beside it. `text` is the new file's. */
export function withContext(
  hunks: Line[][],
  gaps: Gap[],
  text: string[],
  revealedOf: (gap: Gap) => Revealed,
): Line[][] {
  const context = (gap: Gap | undefined, side: keyof Revealed): Line[] => {
    const length = gap ? revealedOf(gap)[side] : 0;
    return Array.from({ length }, (_, index): Line => {
      const { start = 0, size = 0, shift = 0 } = gap ?? {};
      const newNumber = start + index + (side === "up" ? size - length : 0);
      return {
        sign: " ",
        newNumber,
        oldNumber: newNumber + shift,
        text: text[newNumber - 1] ?? "",
        unterminated: false,
      };
    });
  };
  return hunks.map((lines, index) => [
    ...context(gaps[index], "up"),
    ...lines,
    ...context(gaps[index + 1], "down"),
  ]);
}

interface Props extends ParentProps {
  hidden: number;
  /** The ways in which it has a hunk to grow from. None if its lines cannot be had. */
  ways: (keyof Revealed)[];
  onReveal(way: keyof Revealed, lines: number): void;
}

/** Stands for the lines that are left out. Its children are further buttons. */
export function GapBar(props: Props): JSX.Element {
  const label = (): string => count(props.hidden, "unchanged line");
  const step = (way: keyof Revealed): JSX.Element => (
    <IconButton
      icon={way === "up" ? ArrowUp : ArrowDown}
      label={`Show ${STEP} more lines ${way === "up" ? "above" : "below"}`}
      size="icon-sm"
      onClick={() => props.onReveal(way, STEP)}
    />
  );
  return (
    <div class="flex select-none items-center bg-info/6 px-1 text-muted-foreground">
      <Show when={props.hidden > 0}>
        <Show when={props.ways[0]} fallback={<p class="px-2">{label()}</p>}>
          {(way) => (
            <>
              {props.hidden > STEP && props.ways.map(step)}
              <Button
                size="sm"
                variant="ghost-muted"
                title="Show them all"
                onClick={() => props.onReveal(way(), props.hidden)}
              >
                {label()}
              </Button>
            </>
          )}
        </Show>
      </Show>
      <span class="flex-1" />
      {props.children}
    </div>
  );
}
