import { styleText } from "node:util";

type Cell = string | number | null;

/** Agents write much of what is printed, and an escape sequence in it could take over the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "");
}

export function styled(style: Parameters<typeof styleText>[0], text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

export async function table(head: string[], rows: Cell[][], whenEmpty: string): Promise<string> {
  if (rows.length === 0) return whenEmpty;
  return columns([head.map((title) => styled("dim", title)), ...rows.map((row) => row.map(cellText))]);
}

export function fields(entries: Record<string, Cell>): Promise<string> {
  return columns(Object.entries(entries).map(([name, value]) => [styled("dim", name), cellText(value)]));
}

const cellText = (cell: Cell): string => printable(String(cell ?? "-")).replace(/\s+/g, " ");

async function columns(rows: string[][]): Promise<string> {
  const { default: Table } = await import("cli-table3");
  const edges = ["top", "bottom"].flatMap((edge) => [edge, `${edge}-mid`, `${edge}-left`, `${edge}-right`]);
  const borders = [...edges, "left", "left-mid", "mid", "mid-mid", "right", "right-mid"].map((name) => [
    name,
    "",
  ]);
  const layout = new Table({
    chars: { ...Object.fromEntries(borders), middle: "  " },
    style: { "padding-left": 0, "padding-right": 0, border: [] },
  });
  for (const row of rows) layout.push(row);
  return layout.toString().replace(/ +$/gm, "");
}
