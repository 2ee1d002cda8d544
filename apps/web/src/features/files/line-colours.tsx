import type { RootContent } from "hast";
import type { JSX } from "solid-js";
import { syntaxTree } from "../../ui/highlight.tsx";

/** `mark` has the classes of a piece that is set off from the rest. */
export type Pieces = { text: string; classes: string; mark?: string }[];

// Longer runs are shown plain, so that colouring never holds up scrolling.
const COLOURED_CHARACTERS = 30_000;
const SHOWN_CHARACTERS = 5000;

/** Colours lines as one piece of code, so that a comment or a string may span several. */
export function colourLines(lines: string[], path: string): Pieces[] {
  const shorten = (line: string): string =>
    line.length > SHOWN_CHARACTERS
      ? `${line.slice(0, SHOWN_CHARACTERS)}… (${(line.length - SHOWN_CHARACTERS).toLocaleString()} more characters)`
      : line;
  const code = lines.map((line) => shorten(line.replace(/\r$/, ""))).join("\n");
  const language = code.length > COLOURED_CHARACTERS ? "" : path.replace(/.*[./]/, "").toLowerCase();
  const coloured: Pieces[] = [[]];
  const visit = (node: RootContent, classes: string): void => {
    if (node.type === "element")
      for (const child of node.children) visit(child, [node.properties.className].flat().join(" "));
    if (node.type !== "text") return;
    for (const [index, text] of node.value.split("\n").entries()) {
      if (index > 0) coloured.push([]);
      coloured.at(-1)?.push({ text, classes });
    }
  };
  for (const node of syntaxTree(code, language)) visit(node, "");
  return coloured;
}

export function ColouredLine(props: { pieces: Pieces | undefined }): JSX.Element {
  return (
    <span class="wrap-anywhere tab-4 min-h-5 min-w-0 flex-1 whitespace-pre-wrap pr-2">
      {props.pieces?.map(({ text, classes, mark }) => {
        // In the text's own colour, which stays readable on the stronger tint.
        if (mark) return <mark class={`${mark} text-inherit`}>{text}</mark>;
        return classes ? <span class={classes}>{text}</span> : text;
      })}
    </span>
  );
}
