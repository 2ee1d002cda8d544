import { Marked } from "marked";
import { createMemo, For, type JSX } from "solid-js";
import { ScrollBox } from "../../ui/scroll-box.tsx";
import { FORMULAS } from "../timeline/formula-syntax.ts";
import { LongText } from "../timeline/long-text.tsx";
import { Block, lex } from "../timeline/markdown.tsx";

const FOLDED_CHARACTERS = 200_000;
const FRONT_MATTER = /^---\n(.*?\n)---\n/s;

// Unlike in a message, a line's end is no break.
const marked = new Marked({ gfm: true, extensions: FORMULAS });

/** A link to another file is written from the document's own folder. */
function fromRoot(href: string, path: string): string {
  const base = `file:///${path.split("/").map(encodeURIComponent).join("/")}`;
  if (/^(\w+:|\/\/|#)/.test(href) || !URL.canParse(href, base)) return href;
  const { pathname } = new URL(href, base);
  return pathname
    .slice(1)
    .replace(/(%[\da-f]{2})+/gi, (escaped) => new URLSearchParams(`a=${escaped}`).get("a") ?? escaped);
}

export default function MarkdownView(props: { path: string; text: string }): JSX.Element {
  return (
    <ScrollBox class="min-h-0 flex-1 overflow-y-auto p-4">
      <div class="prose mx-auto max-w-3xl">
        <LongText text={props.text} foldedAt={FOLDED_CHARACTERS} streaming={false}>
          {(source) => {
            const blocks = createMemo(() => {
              const tokens = lex(source().replace(FRONT_MATTER, "````yaml\n$1````\n"), marked);
              marked.walkTokens(tokens, (token) => {
                if (token.type === "link") token.href = fromRoot(token.href, props.path);
              });
              return tokens;
            });
            return <For each={blocks()}>{(token) => <Block token={token} />}</For>;
          }}
        </LongText>
      </div>
    </ScrollBox>
  );
}
