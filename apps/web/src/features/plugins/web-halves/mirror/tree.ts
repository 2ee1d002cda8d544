import { MIRROR_LIMITS, type MirroredElement, type MirroredNode } from "@trestle/protocol/mirror";
import { allowedAttributes, isAllowedTag } from "./allow-list.ts";

const SVG = "http://www.w3.org/2000/svg";

export type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

export const isField = (node: unknown): node is Field =>
  node instanceof HTMLInputElement ||
  node instanceof HTMLTextAreaElement ||
  node instanceof HTMLSelectElement;

export interface Patch {
  /** By their ids, which are their places here. */
  roots: Element[];
  nodes: MirroredNode[];
  /** What the last patch returned. */
  previous: Map<number, ChildNode>;
  /** The app's own control for a placeholder. Its insides are not ours to touch. */
  placePiece(name: string): Element | undefined;
  /** The user has typed in it since the plugin rendered this. */
  isAhead(field: Field): boolean;
}

/** Makes the roots' children match the nodes, and moves nothing that is already in its place. */
export function patchTree({ roots, nodes, previous, placePiece, isAhead }: Patch): Map<number, ChildNode> {
  const drawn = new Map<number, ChildNode>();
  const parents = new Map(
    roots.map((element, id) => [id, { element, depth: 0, children: [] as ChildNode[] }]),
  );
  const fields: [Field, MirroredElement][] = [];

  for (const node of nodes) {
    const parent = parents.get(node.parent);
    if (!parent || parent.depth >= MIRROR_LIMITS.depth || drawn.has(node.id) || parents.has(node.id))
      continue;
    const old = previous.get(node.id);
    let copy: ChildNode | undefined;
    if ("text" in node) copy = copyText(node.text, old);
    else if ("piece" in node) copy = placePiece(node.piece);
    else if (isAllowedTag(node)) {
      const element = copyElement(node, old);
      parents.set(node.id, { element, depth: parent.depth + 1, children: [] });
      if (isField(element)) fields.push([element, node]);
      copy = element;
    }
    if (!copy) continue;
    drawn.set(node.id, copy);
    parent.children.push(copy);
  }

  // Outermost first, so that no element is ever put inside itself.
  for (const { element, children } of parents.values()) arrange(element, children);
  // Last, because a select needs its options first.
  for (const [field, node] of fields) if (!isAhead(field)) copyValue(field, node);
  return drawn;
}

function copyText(text: string, old: ChildNode | undefined): Text {
  const copy = old instanceof Text ? old : new Text();
  if (copy.data !== text) copy.data = text;
  return copy;
}

function copyElement(node: MirroredElement, old: ChildNode | undefined): Element {
  const fits = old instanceof Element && old.localName === node.tag && old instanceof SVGElement === node.svg;
  const copy = fits
    ? old
    : node.svg
      ? document.createElementNS(SVG, node.tag)
      : document.createElement(node.tag);
  const attributes = allowedAttributes(node);
  for (const name of copy.getAttributeNames()) if (!attributes.has(name)) copy.removeAttribute(name);
  for (const [name, value] of attributes)
    if (copy.getAttribute(name) !== value) copy.setAttribute(name, value);
  return copy;
}

function arrange(parent: Element, children: ChildNode[]): void {
  const wanted = new Set(children);
  for (const child of [...parent.childNodes]) if (!wanted.has(child)) child.remove();
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next) next = child.nextSibling;
    else parent.insertBefore(child, next);
  }
}

function copyValue(field: Field, { value = "", checked = false }: MirroredElement): void {
  if (field instanceof HTMLInputElement) field.checked = checked;
  if (field.value === value) return;
  const selection = selectionOf(field);
  field.value = value;
  if (selection && field === document.activeElement && "setSelectionRange" in field)
    field.setSelectionRange(...selection);
}

export function selectionOf(field: Field): [start: number, end: number] | undefined {
  if (field instanceof HTMLSelectElement || field.selectionStart === null) return undefined;
  return [field.selectionStart, field.selectionEnd ?? field.selectionStart];
}
