import "./prose.css";
import { Marked, type MarkedToken, type Token, type Tokens } from "marked";
import { createMemo, Index, type JSX, lazy, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import { useEnvironment } from "../../client/context.ts";
import { onDemand } from "../../ui/on-demand.ts";
import { ScrollBox } from "../../ui/scroll-box.tsx";
import { influence } from "../../workbench/parts.tsx";
import { FileLink, withFileLinks } from "../files/open-file.tsx";
import { looksLikePath } from "../files/paths.ts";
import { CodeBlock } from "./code.tsx";
import { FORMULAS, type FormulaToken } from "./formula-syntax.ts";
import { LongText } from "./long-text.tsx";

const Diagram = lazy(() => import("./diagram.tsx"));
const Formula = lazy(() => import("./formula.tsx"));

const remend = onDemand(() => import("remend"));

const FOLDED_CHARACTERS = 16_000;
const MOST_DEPTH = 40;
const ALERT = /^\[!(note|tip|important|warning|caution)\][ \t]*(\n|$)/i;

const marked = new Marked({ gfm: true, breaks: true, extensions: FORMULAS });

/** Closes the marks that a message has opened so far. */
const mended = (text: string): string =>
  remend()?.default(text, { linkMode: "text-only", katex: false }) ?? text;

/** Text that is nested too deeply for the stack is shown as it was written. */
export function lex(text: string, reader = marked): Token[] {
  try {
    return reader.lexer(text);
  } catch {
    return [{ type: "html", block: true, raw: text }];
  }
}

/** Builds elements from Markdown's tokens and never from HTML, so whatever an agent writes stays text. */
export function Markdown(props: { text: string; streaming: boolean; class?: string }): JSX.Element {
  const streaming = createMemo(() => props.streaming);
  return (
    <div class={`prose ${props.class ?? ""}`}>
      <LongText text={props.text} foldedAt={FOLDED_CHARACTERS} streaming={props.streaming}>
        {(source) => {
          const blocks = createMemo(() => lex(streaming() ? mended(source()) : source()));
          return <Index each={blocks()}>{(block) => <Block token={block()} />}</Index>;
        }}
      </LongText>
    </div>
  );
}

/** Drawn again only when its own source changes, so a selection in an earlier block survives streaming. */
export function Block(props: { token: Token }): JSX.Element {
  const token = createMemo(() => props.token, undefined, { equals: (a, b) => a.raw === b.raw });
  return (
    <Show when={token()} keyed>
      {(current) => draw(current)}
    </Show>
  );
}

/** A link holds no second one, so there paths stay text. */
function draw(source: Token, isInLink = false, depth = 0): JSX.Element {
  if (depth > MOST_DEPTH) return source.raw;
  const drawAll = (tokens: Token[] | undefined, inLink = isInLink): JSX.Element =>
    tokens?.map((each) => draw(each, inLink, depth + 1));
  // The only extension is the one for formulas.
  const token = source as MarkedToken | FormulaToken;
  switch (token.type) {
    case "formula":
      return <Formula source={token.text} isBlock={token.isBlock} />;
    case "paragraph":
      return <p>{drawAll(token.tokens)}</p>;
    case "heading":
      return <Dynamic component={`h${Math.min(token.depth + 1, 6)}`}>{drawAll(token.tokens)}</Dynamic>;
    case "code":
      return <Code token={token} />;
    case "blockquote": {
      const kind = ALERT.exec(token.text)?.[1]?.toLowerCase();
      if (!kind) return <blockquote>{drawAll(token.tokens)}</blockquote>;
      return (
        <blockquote data-alert={kind}>
          <p>{kind}</p>
          {drawAll(lex(token.text.replace(ALERT, "")))}
        </blockquote>
      );
    }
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
          {!isInLink && looksLikePath(token.text) ? (
            <FileLink path={token.text}>{token.text}</FileLink>
          ) : (
            token.text
          )}
        </code>
      );
    case "link":
      if (looksLikePath(token.href))
        return <FileLink path={token.href}>{token.text.replaceAll("`", "")}</FileLink>;
      return drawLink(token.href, drawAll(token.tokens, true));
    case "image":
      // Loading it would tell its host what the agent had read.
      return drawLink(token.href, `Image: ${token.text || token.href}`);
    case "text":
      if (token.tokens) return drawAll(token.tokens);
      return isInLink ? decodeEntities(token.text) : withFileLinks(decodeEntities(token.text));
    case "escape":
      return token.text;
    case "html":
      return token.block ? <p class="whitespace-pre-wrap">{token.raw.trim()}</p> : token.raw;
    case "space":
    case "def":
      return null;
  }
}

function Code(props: { token: Tokens.Code }): JSX.Element {
  const environment = useEnvironment();
  const { text: code, lang, raw } = props.token;
  const language = lang?.split(/\s/)[0] ?? "";
  // One that is still being written has no closing fence.
  const isWhole = /(```|~~~)\s*$/.test(raw);
  if (lang === "mermaid" && isWhole) return <Diagram source={code} />;
  if (lang === "math") return <Formula source={code} isBlock />;
  const plain = (): JSX.Element => <CodeBlock code={code} language={language} />;
  return (
    <Show when={isWhole && influence()?.redrawing(environment, "code", language)} keyed fallback={plain()}>
      {(Redrawn) => <Redrawn data={{ code, language }}>{plain()}</Redrawn>}
    </Show>
  );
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
          {cell.tokens.map((token) => draw(token))}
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
