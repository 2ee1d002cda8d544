// What a plugin may put in the app's document. Nothing here can run a script, load a document or reach another host.
import type { MirroredElement } from "@trestle/protocol/mirror";

const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

const HTML_TAGS = words(`
  a abbr article aside b blockquote br button caption code col colgroup datalist dd del details div dl dt em fieldset
  figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr i img input ins kbd label legend li main mark menu meter nav
  ol optgroup option output p pre progress q s samp search section select small span strong style sub summary sup table
  tbody td textarea tfoot th thead time tr u ul var wbr`);

const SVG_TAGS = words(`
  svg circle clipPath defs desc ellipse g line linearGradient mask path pattern polygon polyline radialGradient rect stop
  symbol text title tspan use`);

const SHARED_ATTRIBUTES = words("class style role tabindex lang width height");

const HTML_ATTRIBUTES = words(`
  alt cols colspan datetime dir disabled enterkeyhint for hidden high inert inputmode label list low max maxlength min
  minlength multiple novalidate open optimum pattern placeholder readonly required reversed rows rowspan scope size span
  spellcheck start step title value wrap`);

const SVG_ATTRIBUTES = words(`
  clip-path clip-rule color cx cy d dominant-baseline dx dy fill fill-opacity fill-rule focusable font-family font-size
  font-weight fx fy gradientTransform gradientUnits mask maskUnits offset opacity pathLength patternTransform
  patternUnits points preserveAspectRatio r rx ry shape-rendering stop-color stop-opacity stroke stroke-dasharray
  stroke-dashoffset stroke-linecap stroke-linejoin stroke-miterlimit stroke-opacity stroke-width text-anchor transform
  vector-effect viewBox x x1 x2 y y1 y2`);

const FIELD_TAGS = words("button fieldset input output select textarea details");

const TYPES = words(`
  button checkbox color date datetime-local email hidden month number password radio range reset search submit tel text
  time url week`);

export const isAllowedTag = ({ tag, svg }: MirroredElement): boolean => (svg ? SVG_TAGS : HTML_TAGS).has(tag);

export function allowedAttributes(element: MirroredElement): Map<string, string> {
  const allowed = new Map(element.attributes.filter(([name, value]) => isAllowed(element, name, value)));
  // A click is handled in the frame. This is for the ways to follow a link that are not clicks.
  if (element.tag === "a") allowed.set("target", "_blank").set("rel", "noopener noreferrer");
  if (element.tag === "input") allowed.set("autocomplete", "off");
  return allowed;
}

function isAllowed({ tag, svg }: MirroredElement, name: string, value: string): boolean {
  switch (name) {
    case "id":
      return isHarmlessName(value);
    case "name":
      return FIELD_TAGS.has(tag) && isHarmlessName(value);
    case "data-request":
      return false;
    case "type":
      return TYPES.has(value);
    case "src":
      return tag === "img" && /^(data:image\/|blob:)/.test(value);
    case "href":
      return svg ? value.startsWith("#") : tag === "a" && /^(https?:|mailto:|#|\/(?![/\\]))/.test(value);
    default:
      return (
        /^(aria|data)-[a-z][a-z0-9-]*$/.test(name) ||
        SHARED_ATTRIBUTES.has(name) ||
        (svg ? SVG_ATTRIBUTES : HTML_ATTRIBUTES).has(name)
      );
  }
}

/** A form gets a property for each name inside it, which would hide the method of that name from our code. */
function isHarmlessName(name: string): boolean {
  return /^[\w:.-]+$/.test(name) && name !== "host" && !(name in HTMLFormElement.prototype);
}
