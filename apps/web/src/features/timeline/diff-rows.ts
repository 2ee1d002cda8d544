import type { DiffHunk } from "@trestle/protocol/transcript";

export interface Line {
  sign: " " | "+" | "-";
  oldNumber: number;
  newNumber: number;
  text: string;
  /** The file ends here, with no newline. */
  unterminated: boolean;
}

/** One line in the unified view. In the split view, the old side and the new. */
export type Row = [Line] | [Line | null, Line | null];

/** A run of rows that is coloured and drawn as one. */
export interface Block {
  rows: Row[];
  /** The unchanged lines between it and the block before. */
  skipped: number;
  /** The hunk that it begins, if it begins one. */
  opens: number | null;
}

const BLOCK_ROWS = 200;

/** A removed line has its old number, and any other its new one. */
export const numberOf = (line: Line): number => (line.sign === "-" ? line.oldNumber : line.newNumber);

export function linesOf({ oldStart, newStart, lines }: DiffHunk): Line[] {
  let [oldNumber, newNumber] = [oldStart - 1, newStart - 1];
  return lines.flatMap((line, index): Line[] => {
    const [sign] = line;
    if (sign !== " " && sign !== "+" && sign !== "-") return [];
    if (sign !== "+") oldNumber++;
    if (sign !== "-") newNumber++;
    return [
      { sign, oldNumber, newNumber, text: line.slice(1), unterminated: lines[index + 1]?.[0] === "\\" },
    ];
  });
}

/** Sets each run of added lines beside the removed ones that it replaces. */
function sideBySide(lines: Line[]): Row[] {
  const rows: [Line | null, Line | null][] = [];
  let unpaired = 0;
  for (const line of lines) {
    const waiting = line.sign === "+" && rows[unpaired];
    if (waiting) waiting[1] = line;
    else rows.push([line.sign === "+" ? null : line, line.sign === "-" ? null : line]);
    if (line.sign !== "-") unpaired = waiting ? unpaired + 1 : rows.length;
  }
  return rows;
}

export function blocksOf(hunks: Line[][], split: boolean): Block[] {
  return hunks.flatMap((lines, index) => {
    const rows = split ? sideBySide(lines) : lines.map((line): Row => [line]);
    const [first] = lines;
    const before = first ? first.oldNumber - Number(first.sign !== "+") : 0;
    const skipped = Math.max(0, before - (hunks[index - 1]?.at(-1)?.oldNumber ?? 0));
    return Array.from({ length: Math.ceil(rows.length / BLOCK_ROWS) }, (_, part) => ({
      rows: rows.slice(part * BLOCK_ROWS, (part + 1) * BLOCK_ROWS),
      skipped: part === 0 ? skipped : 0,
      opens: part === 0 ? index : null,
    }));
  });
}
