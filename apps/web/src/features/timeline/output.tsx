import { withoutColour } from "@trestle/protocol/transcript-text";
import { createEffect, createMemo, type JSX, on } from "solid-js";
import { onDemand } from "../../ui/on-demand.ts";
import { ScrollBox } from "../../ui/scroll-box.tsx";
import { withFileLinks } from "../files/open-file.tsx";

const AT_END_PX = 24;

const colours = onDemand(() => import("./colours.tsx"));

function draw(text: string): JSX.Element {
  const plain = withoutColour(text);
  return (plain !== text && colours()?.drawColours(text)) || withFileLinks(plain);
}

/** What a call printed. A command's verdict is at its end, so there it opens, and stays while more comes. */
export function Output(props: { text: string; isCommand: boolean; class: string }): JSX.Element {
  const text = createMemo(() => props.text);
  let box!: HTMLElement;
  let isAtEnd = true;
  createEffect(on(text, () => props.isCommand && isAtEnd && box.scrollTo({ top: box.scrollHeight })));
  return (
    <ScrollBox
      as="pre"
      ref={(element) => {
        box = element;
      }}
      class={props.class}
      onScroll={() => {
        isAtEnd = box.scrollHeight - box.scrollTop - box.clientHeight < AT_END_PX;
      }}
    >
      {draw(text())}
    </ScrollBox>
  );
}
