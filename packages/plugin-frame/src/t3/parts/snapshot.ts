import { MIRROR_LIMITS, type MirroredElement, type MirroredNode } from "@trestle/protocol/mirror";

export const PIECE_TAG = "trestle-piece";

const ids = new WeakMap<Node, number>();
// The two roots have the ids below this.
let lastId = 1;

export function idOf(node: Node): number {
  const id = ids.get(node) ?? ++lastId;
  ids.set(node, id);
  return id;
}

export interface Snapshot {
  nodes: MirroredNode[];
  elements: Map<number, Element>;
}

/** The roots' ids are their places in the list. Throws for a tree that the app would refuse. */
export function takeSnapshot(roots: Element[], forApp: (text: string) => string): Snapshot {
  const nodes: MirroredNode[] = [];
  const elements = new Map<number, Element>();

  const visit = (container: Element, parent: number, depth: number): void => {
    for (const node of container.childNodes) {
      if (nodes.length >= MIRROR_LIMITS.nodes || depth > MIRROR_LIMITS.depth)
        throw new RangeError(`A part can have ${MIRROR_LIMITS.nodes} nodes, ${MIRROR_LIMITS.depth} deep.`);
      const placed = { id: idOf(node), parent };
      if (node instanceof Text)
        nodes.push({
          ...placed,
          text: container instanceof HTMLStyleElement ? forApp(node.data) : node.data,
        });
      if (!(node instanceof Element)) continue;
      elements.set(placed.id, node);
      if (node.localName === PIECE_TAG) nodes.push({ ...placed, piece: node.getAttribute("name") ?? "" });
      else nodes.push({ ...placed, ...describe(node, forApp) });
      visit(node, placed.id, depth + 1);
    }
  };
  for (const [id, root] of roots.entries()) visit(root, id, 1);
  return { nodes, elements };
}

export const isField = (node: unknown): node is HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement =>
  node instanceof HTMLInputElement ||
  node instanceof HTMLTextAreaElement ||
  node instanceof HTMLSelectElement;

function describe(
  element: Element,
  forApp: (text: string) => string,
): Omit<MirroredElement, "id" | "parent"> {
  return {
    tag: element.localName,
    svg: element instanceof SVGElement,
    attributes: [...element.attributes].map(({ name, value }) => [name, forApp(value)]),
    ...(isField(element) && { value: element.value }),
    ...(element instanceof HTMLInputElement && { checked: element.checked }),
  };
}
