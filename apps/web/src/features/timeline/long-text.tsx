import { type Accessor, createMemo, Index, type JSX, Show, untrack } from "solid-js";
import { Button } from "../../ui/button.tsx";
import { count } from "../../ui/format.ts";
import { createUnfolded } from "./search-hit.ts";

// Drawing is repeated as text streams in, and past this it would be felt.
const DRAWN_CHARACTERS = 100_000;
const PIECE_CHARACTERS = 20_000;

interface LongTextProps {
  text: string;
  foldedAt: number;
  /** It was begun under the reader's eyes, so it is not folded until it is very long. */
  streaming?: boolean;
  class?: string;
  /** Draws the start. The rest is plain text. */
  children(start: Accessor<string>): JSX.Element;
}

/** Text of any length. The browser lays out only the pieces of it that are in view. */
export function LongText(props: LongTextProps): JSX.Element {
  const [whole, setWhole] = createUnfolded();
  const foldedAt = untrack(() => props.streaming) ? DRAWN_CHARACTERS : props.foldedAt;
  const start = createMemo(() => props.text.slice(0, whole() ? DRAWN_CHARACTERS : foldedAt));
  return (
    <>
      {props.children(start)}
      <Show when={props.text.length > start().length}>
        <Show
          when={whole()}
          fallback={
            <Button size="sm" class="my-1.5 font-sans" onClick={() => setWhole(true)}>
              Show all {count(props.text.length, "character")}
            </Button>
          }
        >
          <Index each={piecesOf(props.text, DRAWN_CHARACTERS)}>
            {(piece) => (
              <p
                class={`wrap-anywhere whitespace-pre-wrap [contain-intrinsic-size:auto_200lh] [content-visibility:auto] ${props.class ?? ""}`}
              >
                {piece()}
              </p>
            )}
          </Index>
        </Show>
      </Show>
    </>
  );
}

/** Each ends with a line, if it has one. */
function piecesOf(text: string, from: number): string[] {
  const pieces: string[] = [];
  for (let start = from; start < text.length; ) {
    const most = text.slice(start, start + PIECE_CHARACTERS);
    const piece =
      most.length < PIECE_CHARACTERS ? most : most.slice(0, most.lastIndexOf("\n") + 1 || undefined);
    pieces.push(piece);
    start += piece.length;
  }
  return pieces;
}
