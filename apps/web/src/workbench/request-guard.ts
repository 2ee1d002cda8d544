import { createComputed, on, onCleanup } from "solid-js";
import { trackLook } from "./look.ts";

// While a request is on the page, plugins' sheets give way to copies that cannot reach it, cover it or write beside it.
// app.css meanwhile keeps plugins' parts, portals and frames beneath it.

const PLUGIN_SHEETS = "style[data-order], [data-part] style, [data-portal] style";
const REQUESTS_AND_OVERLAYS =
  "[data-request], [data-request] *, .fixed, .popover, .popover *, [data-portal], iframe";
const HOLDERS = ":has([data-request]), :has(> [data-part])";

/** What a rule may still set, by the elements that it is about. Variables are inherited, so none is among them. */
const ALLOWED: [subjects: string, declaration: RegExp][] = [
  ["[data-part] *, [data-portal] *", /^/],
  [
    `:not(${REQUESTS_AND_OVERLAYS})`,
    /^((background-)?color|border-[a-z-]+-(color|radius)|font-(family|style|weight)):|^cursor:[a-z-]+$/,
  ],
  [`:not(${REQUESTS_AND_OVERLAYS}, ${HOLDERS})`, /^max-width:|^display:none$/],
];

function tame(parent: CSSStyleSheet | CSSGroupingRule | CSSStyleRule): void {
  for (const [index, rule] of [...[...parent.cssRules].entries()].reverse()) {
    if (!(rule instanceof CSSStyleRule || rule instanceof CSSGroupingRule) || rule instanceof CSSPageRule) {
      parent.deleteRule(index);
      continue;
    }
    tame(rule);
    if (!(rule instanceof CSSStyleRule)) continue;
    for (const [subjects, allowed] of ALLOWED) {
      const { style } = rule.cssRules[rule.insertRule(`&:where(${subjects}) {}`, 0)] as CSSStyleRule;
      style.cssText = rule.style.cssText;
      for (const name of [...style])
        if (!allowed.test(`${name}:${style.getPropertyValue(name)}`)) style.removeProperty(name);
    }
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
