import type { Script } from "@trestle/protocol/workspace";
import type { JSX } from "solid-js";
import { ScrollBox } from "../../ui/scroll-box.tsx";

/** A command that asks for consent: all of it, with the characters that would hide or reorder text spelled out. */
export function ScriptText(props: { script: Script }): JSX.Element {
  const spelled = (): string =>
    props.script.command
      .replace(/\n\s*\n/g, "\n")
      .replace(/[^\P{C}\n\t]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
  return (
    <ScrollBox
      as="pre"
      class="wrap-anywhere max-h-60 flex-none overflow-y-auto whitespace-pre-wrap rounded-md border bg-code px-2.5 py-1.5 font-mono text-code-foreground text-xs"
    >
      {spelled()}
    </ScrollBox>
  );
}
