import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import remend from "remend";
import { createMemo, Index, type JSX, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import { ScrollBox } from "../../ui/scroll-box.tsx";
import { FileLink, looksLikePath } from "../files/open-file.tsx";
import { CodeBlock } from "./code.tsx";

// Parsing is repeated as text streams in, and past this it would be felt.
const PARSED_CHARACTERS = 100_000;

/** Builds elements from Markdown's tokens and never from HTML, so whatever an agent writes stays text. */
export function Markdown(props: { text: string; streaming: boolean; class?: string }): JSX.Element {
  const source = createMemo(() => props.text.slice(0, PARSED_CHARACTERS));
  const streaming = createMemo(() => props.streaming);
  const blocks = createMemo(() =>
    Lexer.lex(streaming() ? remend(source(), { linkMode: "text-only", katex: false }) : source(), {
      gfm: true,
      breaks: true,
    }),
  );
  return (
    <div class={`prose ${props.class ?? ""}`}>
      <Index each={blocks()}>{(block) => <Block token={block()} />}</Index>
      <Show when={props.text.length > PARSED_CHARACTERS}>
        <p class="whitespace-pre-wrap">{props.text.slice(PARSED_CHARACTERS)}</p>
      </Show>
    </div>
  );
}

/** Drawn again only when its own source changes, so a selection in an earlier block survives streaming. */
function Block(props: { token: Token }): JSX.Element {
  const token = createMemo(() => props.token, undefined, { equals: (a, b) => a.raw === b.raw });
  return (
    <Show when={token()} keyed>
      {(current) => draw(current)}
    </Show>
  );
}

const drawAll = (tokens: Token[] | undefined): JSX.Element => tokens?.map(draw);

function draw(source: Token): JSX.Element {
  // No extension is installed, so there are no other tokens.
  const token = source as MarkedToken;
  switch (token.type) {
    case "paragraph":
      return <p>{drawAll(token.tokens)}</p>;
    case "heading":
      return <Dynamic component={`h${Math.min(token.depth + 1, 6)}`}>{drawAll(token.tokens)}</Dynamic>;
    case "code":
      return <CodeBlock code={token.text} language={token.lang?.split(/\s/)[0] ?? ""} />;
    case "blockquote":
      return <blockquote>{drawAll(token.tokens)}</blockquote>;
    case "list":
      return token.ordered ? (
        <ol start={token.start || 1}>{drawAll(token.items)}</ol>
      ) : (
        <ul>{drawAll(token.items)}</ul>
      );
    case "list_item":
      return <li>{drawAll(token.tokens)}</li>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return drawTable(token);
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "strong":
    case "em":
    case "del":
      return <Dynamic component={token.type}>{drawAll(token.tokens)}</Dynamic>;
    case "codespan":
      return (
        <code>
          {looksLikePath(token.text) ? <FileLink path={token.text}>{token.text}</FileLink> : token.text}
        </code>
      );
    case "link":
      if (looksLikePath(token.href))
        return <FileLink path={token.href}>{token.text.replaceAll("`", "")}</FileLink>;
      return drawLink(token.href, drawAll(token.tokens));
    case "image":
      // Loading it would tell its host what the agent had read.
      return drawLink(token.href, `Image: ${token.text || token.href}`);
    case "text":
      return token.tokens ? drawAll(token.tokens) : decodeEntities(token.text);
    case "escape":
      return token.text;
    case "html":
      return token.block ? <p class="whitespace-pre-wrap">{token.raw.trim()}</p> : token.raw;
    case "space":
    case "def":
      return null;
  }
}

function drawLink(href: string, content: JSX.Element): JSX.Element {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return <span title={href}>{content}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {content}
    </a>
  );
}

function drawTable({ header, rows }: Tokens.Table): JSX.Element {
  const drawRow = (cells: Tokens.TableCell[]): JSX.Element => (
    <tr>
      {cells.map((cell) => (
        <Dynamic component={cell.header ? "th" : "td"} style={{ "text-align": cell.align ?? "left" }}>
          {drawAll(cell.tokens)}
        </Dynamic>
      ))}
    </tr>
  );
  return (
    <ScrollBox class="overflow-x-auto">
      <table>
        <thead>{drawRow(header)}</thead>
        <tbody>{rows.map(drawRow)}</tbody>
      </table>
    </ScrollBox>
  );
}

function decodeEntities(text: string): string {
  return text.replace(
    /&#?\w+;/g,
    (entity) => new DOMParser().parseFromString(entity, "text/html").body.textContent || " ",
  );
}
