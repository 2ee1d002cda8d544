import { createComputed, on, onCleanup } from "solid-js";
import { trackLook } from "./look.ts";

// While a request is on the page, plugins' sheets give way to copies that cannot reach it, cover it or write beside it.
// app.css meanwhile keeps plugins' parts, portals and frames beneath it.

const PLUGIN_SHEETS = "style[data-order], [data-part] style, [data-portal] style";
const OWN_ELEMENTS = "[data-part] *, [data-portal] *";
const REQUESTS_AND_OVERLAYS =
  "[data-request], [data-request] *, .fixed, .popover, .popover *, [data-portal], iframe";

const HARMLESS_NAME =
  /^(color|background-color|border-.+-(color|radius)|font-(family|size|style|weight)|line-height|padding-.+|(row|column)-gap|max-width|order)$/;
const HARMLESS_VALUE: Record<string, RegExp> = { cursor: /^[a-z-]+$/, display: /^(none|block|flex)$/ };

const isHarmless = (name: string, value: string): boolean =>
  name.startsWith("--")
    ? CSS.supports("color", value) && !/(var|env|attr|if)\(|--|\\/i.test(value)
    : (HARMLESS_VALUE[name]?.test(value) ?? HARMLESS_NAME.test(name));

/** Each rule applies whole to the plugin's own elements, and elsewhere only as far as it is harmless. */
function tame(parent: CSSStyleSheet | CSSGroupingRule | CSSStyleRule): void {
  for (const [index, rule] of [...[...parent.cssRules].entries()].reverse()) {
    if (!(rule instanceof CSSStyleRule || rule instanceof CSSGroupingRule) || rule instanceof CSSPageRule) {
      parent.deleteRule(index);
      continue;
    }
    tame(rule);
    if (!(rule instanceof CSSStyleRule)) continue;
    const [, elsewhere] = [OWN_ELEMENTS, `:not(${REQUESTS_AND_OVERLAYS})`].map((subjects) => {
      const { style } = rule.cssRules[rule.insertRule(`&:where(${subjects}) {}`, 0)] as CSSStyleRule;
      style.cssText = rule.style.cssText;
      return style;
    });
    for (const name of [...(elsewhere ?? [])])
      if (!isHarmless(name, elsewhere?.getPropertyValue(name) ?? "")) elsewhere?.removeProperty(name);
    rule.style.cssText = "";
  }
}

let requests = 0;
let copies = new Map<string, CSSStyleSheet>();

function copyOf(css: string): CSSStyleSheet {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  tame(sheet);
  return sheet;
}

/** Call it after a part has been drawn, since that may hold a sheet. It acts before the next paint. */
export function guardRequests(): void {
  const root = document.documentElement;
  if (requests === 0 && !root.hasAttribute("data-guarded")) return;
  queueMicrotask(() => {
    const isGuarded = root.toggleAttribute("data-guarded", requests > 0);
    const sheets = [...document.querySelectorAll<HTMLStyleElement>(PLUGIN_SHEETS)];
    const texts = isGuarded ? sheets.map(({ textContent }) => textContent ?? "") : [];
    for (const sheet of sheets) sheet.media = isGuarded ? "not all" : "";
    copies = new Map(texts.map((css) => [css, copies.get(css) ?? copyOf(css)]));
    document.adoptedStyleSheets = [...copies.values()];
  });
}

/** For as long as the calling component lives. */
export function holdGuard(): void {
  requests++;
  createComputed(on(trackLook, guardRequests));
  onCleanup(() => {
    requests--;
    guardRequests();
  });
}
