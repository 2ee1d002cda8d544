import { createRenderEffect, type JSX, splitProps } from "solid-js";
import { spread } from "solid-js/web";

interface IconData {
  name: string;
  node: [tag: string, attributes: Record<string, string>][];
}

const drawn = new Map<IconData, SVGSVGElement>();

function draw(icon: IconData): SVGSVGElement {
  const svg = (
    <svg
      aria-hidden="true"
      width="24"
      height="24"
      viewBox="0 0 24 24"
      fill="none"
      stroke="currentColor"
      stroke-width="2"
      stroke-linecap="round"
      stroke-linejoin="round"
    />
  ) as SVGSVGElement;
  for (const [tag, { key: _, ...attributes }] of icon.node) {
    const shape = svg.appendChild(document.createElementNS(svg.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  }
  drawn.set(icon, svg);
  return svg;
}

/** The build puts this in the place of Lucide's own, which makes every shape of every copy reactive. */
export default function Icon(props: { icon: IconData; class?: string }): JSX.Element {
  const svg = (drawn.get(props.icon) ?? draw(props.icon)).cloneNode(true) as SVGSVGElement;
  createRenderEffect(() =>
    svg.setAttribute("class", `lucide lucide-${props.icon.name} ${props.class ?? ""}`),
  );
  const [, rest] = splitProps(props, ["icon", "class"]);
  if ("aria-label" in rest) svg.removeAttribute("aria-hidden");
  if (Object.keys(rest).length > 0) spread(svg, rest, true, true);
  return svg;
}
