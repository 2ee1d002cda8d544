import { createScanner, type Node, parseTree } from "jsonc-parser";

// Edits to the text of a JSON list with comments. jsonc-parser's own `modify` deletes the comments beside an item,
// and breaks a list that is written on one line when it removes the last item.

const endOf = (node: Node): number => node.offset + node.length;

function commaAfter(text: string, node: Node | undefined): number | undefined {
  if (!node) return undefined;
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

export function removeItem(text: string, index: number): string {
  const items = parseTree(text)?.children ?? [];
  const item = items[index];
  if (!item) return text;
  const comma = commaAfter(text, item) ?? commaAfter(text, items[index - 1]);
  const without = (from: number, to: number): string =>
    comma !== undefined && comma >= from && comma < to
      ? text.slice(from, comma) + text.slice(comma + 1, to)
      : text.slice(from, to);
  const before = without(0, item.offset);
  const after = without(endOf(item), text.length);
  const emptyLine = /^[ \t]*\r?\n/.exec(after)?.[0];
  return emptyLine && /\n[ \t]*$/.test(before)
    ? before.replace(/[ \t]*$/, "") + after.slice(emptyLine.length)
    : before + after;
}

export function appendItem(text: string, item: object): string {
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const list = parseTree(text);
  if (!list) return appendItem(`${text}${newline}[]${newline}`.trimStart(), item);
  const last = list.children?.at(-1);
  const close = endOf(list) - 1;
  const head =
    last && commaAfter(text, last) === undefined
      ? `${text.slice(0, endOf(last))},${text.slice(endOf(last), close)}`
      : text.slice(0, close);
  const line = JSON.stringify(item, null, 1).replace(/\n */g, " ");
  return `${head.trimEnd()}${newline}  ${line}${newline}${text.slice(close)}`;
}
