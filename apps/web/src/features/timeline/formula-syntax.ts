import type { TokenizerExtension } from "marked";

export interface FormulaToken {
  type: "formula";
  raw: string;
  text: string;
  isBlock: boolean;
}

const BLOCK = /^ {0,3}(?:\$\$([^$]{1,5000})\$\$|\\\[(.{1,5000}?)\\\])[ \t]*(?:\n|$)/s;
// As in Pandoc, dollars hug their formula and no word or digit follows. So "$5 and $6" and "$A/$B" stay as they are.
const INLINE =
  /^(?:\$\$([^$\n]{1,1000})\$\$|\\\((.{1,1000}?)\\\)|\$(?![\s({])([^$\n`]{1,500})(?<![\s/\\])\$(?![\w({]))/;

function tokenOf(pattern: RegExp, source: string, isBlock: boolean): FormulaToken | undefined {
  const [raw, ...texts] = pattern.exec(source) ?? [];
  return raw ? { type: "formula", raw, text: texts.find(Boolean) ?? "", isBlock } : undefined;
}

export const FORMULAS: TokenizerExtension[] = [
  { name: "formula", level: "block", tokenizer: (source) => tokenOf(BLOCK, source, true) },
  {
    name: "formula",
    level: "inline",
    start: (source) => /\$|\\\(/.exec(source)?.index,
    tokenizer: (source) => tokenOf(INLINE, source, false),
  },
];
