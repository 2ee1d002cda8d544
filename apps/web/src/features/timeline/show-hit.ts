import type { SearchHit } from "./search-hit.ts";

const NEAR_CHARACTERS = 200;
const HIGHLIGHT = "search-hit";

const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];

const lettersOf = (text: string): string[] => [...wordsOf(text).join("")];

function sharedStart(one: string[], other: string[]): number {
  const differs = one.findIndex((letter, position) => letter !== other[position]);
  return differs < 0 ? one.length : differs;
}

/** Goes by letters and digits, since what was searched is Markdown or a patch, and what is drawn has lost those marks. */
function locate(item: Element, { before, match, after }: SearchHit): Range | undefined {
  const [word] = wordsOf(match);
  if (!word) return undefined;
  const nodes: Text[] = [];
  const walker = document.createTreeWalker(item, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node instanceof Text; node = walker.nextNode()) nodes.push(node);
  const text = nodes.map(({ data }) => data).join("");
  const [backwards, forwards] = [lettersOf(before).reverse(), lettersOf(match + after)];
  let best = { at: -1, score: -1 };
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    const score =
      sharedStart(backwards, lettersOf(text.slice(Math.max(0, at - NEAR_CHARACTERS), at)).reverse()) +
      sharedStart(forwards, lettersOf(text.slice(at, at + NEAR_CHARACTERS)));
    if (score > best.score) best = { at, score };
  }
  if (best.at < 0) return undefined;
  const end = best.at + (text.startsWith(match, best.at) ? match : word).length;
  const range = new Range();
  let passed = 0;
  for (const node of nodes) {
    if (passed <= best.at) range.setStart(node, Math.min(best.at - passed, node.length));
    if (passed < end) range.setEnd(node, Math.min(end - passed, node.length));
    passed += node.length;
  }
  return range;
}

/** Marks the hit's words and brings them into view, in every box up to `scroller`. Returns what removes the mark. */
export function showHit(hit: SearchHit, item: Element, scroller: Element): () => void {
  item.scrollIntoView({ block: "start" });
  const range = locate(item, hit);
  if (!range) return () => {};
  for (let box = range.startContainer.parentElement; box && scroller.contains(box); box = box.parentElement) {
    const words = range.getBoundingClientRect();
    const { top, left, right, bottom, width, height } = box.getBoundingClientRect();
    if (words.top < top || words.bottom > bottom - height / 4) box.scrollTop += words.top - top - height / 2;
    if (words.left < left || words.right > right) box.scrollLeft += words.left - left - width / 2;
  }
  const highlight = new Highlight(range);
  CSS.highlights.set(HIGHLIGHT, highlight);
  // Code is drawn anew when its colours arrive.
  const redrawn = new MutationObserver(() => {
    if (!range.collapsed) return;
    const again = locate(item, hit);
    if (!again) return;
    range.setStart(again.startContainer, again.startOffset);
    range.setEnd(again.endContainer, again.endOffset);
  });
  redrawn.observe(item, { childList: true, subtree: true });
  return () => {
    redrawn.disconnect();
    highlight.clear();
  };
}
