import { createSignal, type JSX } from "solid-js";
import { CopyButton } from "../../ui/copy.tsx";
import { ScrollBox } from "../../ui/scroll-box.tsx";

// Longer code is shown plain, so that colouring it never holds up typing.
const HIGHLIGHTED_CHARACTERS = 12_000;

const [highlighter, setHighlighter] = createSignal<typeof import("../../ui/highlight.tsx")>();
let requested = false;

/** Plain at first, and coloured once the grammars have arrived. */
export function Highlighted(props: { code: string; language: string }): JSX.Element {
  const content = (): JSX.Element => {
    if (props.language === "" || props.code.length > HIGHLIGHTED_CHARACTERS) return props.code;
    // If they never arrive, plain code is still right.
    if (!requested) import("../../ui/highlight.tsx").then(setHighlighter, () => {});
    requested = true;
    return highlighter()?.highlight(props.code, props.language) ?? props.code;
  };
  return <>{content()}</>;
}

export function CodeBlock(props: { code: string; language: string }): JSX.Element {
  return (
    <div class="group relative rounded-lg border bg-code text-code-foreground">
      <ScrollBox as="pre" class="overflow-x-auto px-3 py-2.5 font-mono text-xs leading-5">
        <Highlighted code={props.code} language={props.language} />
      </ScrollBox>
      <CopyButton
        text={props.code}
        label="Copy code"
        class="absolute top-2 right-2 bg-code opacity-0 pointer-coarse:opacity-100 focus-visible:opacity-100 group-hover:opacity-100"
      />
    </div>
  );
}
