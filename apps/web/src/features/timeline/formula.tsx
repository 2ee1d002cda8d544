import katex from "katex";
import "katex/dist/katex.min.css";
import type { JSX } from "solid-js";

const MOST_CHARACTERS = 5000;

/** KaTeX builds elements, and is not trusted with links or images. What it cannot read shows as it was written. */
export default function Formula(props: { source: string; isBlock: boolean }): JSX.Element {
  const box = (
    <span class={props.isBlock ? "block overflow-x-auto overflow-y-hidden" : undefined} data-formula />
  ) as HTMLElement;
  try {
    if (props.source.length > MOST_CHARACTERS) throw new RangeError();
    katex.render(props.source, box, {
      displayMode: props.isBlock,
      trust: false,
      errorColor: "var(--destructive-foreground)",
      strict: "ignore",
      maxSize: 10,
      maxExpand: 200,
    });
  } catch {
    return <code>{props.source}</code>;
  }
  return box;
}
