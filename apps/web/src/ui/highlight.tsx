import "./highlight.css";
import type { RootContent } from "hast";
import { common, createLowlight } from "lowlight";
import type { JSX } from "solid-js";

const lowlight = createLowlight(common);

/** Builds elements from the highlighter's tree, so that code never passes through HTML. */
export function highlight(code: string, language: string): JSX.Element {
  return syntaxTree(code, language).map(toElement);
}

export function syntaxTree(code: string, language: string): RootContent[] {
  return lowlight.registered(language)
    ? lowlight.highlight(language, code).children
    : [{ type: "text", value: code }];
}

function toElement(node: RootContent): JSX.Element {
  if (node.type === "text") return node.value;
  if (node.type !== "element") return null;
  return <span class={[node.properties.className].flat().join(" ")}>{node.children.map(toElement)}</span>;
}
