export interface Styles {
  setFolder(sheets: string[]): void;
  inject(pluginId: string, css: string): void;
  confine(css: string, region: string): string;
}

/** Rules that name something for the whole document, and mean nothing inside `@scope`. */
const GLOBAL_RULE = /^@(font-face|keyframes|property|counter-style)\b/;

/** A plugin's sheets apply in its frame as they do in the app: the folder's first, then the injected ones. */
export function createStyles(): Styles {
  const boundary = document.head.appendChild(document.createComment(""));
  const sheet = (css: string): HTMLStyleElement =>
    Object.assign(document.createElement("style"), { textContent: css });
  let folder: HTMLStyleElement[] = [];

  return {
    setFolder(sheets) {
      for (const old of folder) old.remove();
      folder = sheets.map(sheet);
      boundary.before(...folder);
    },
    inject(pluginId, css) {
      document.head.appendChild(sheet(css)).dataset.plugin = pluginId;
    },
    confine(css, region) {
      // Parsed and written again, so that a stray brace cannot close the scope early.
      const parsed = new CSSStyleSheet();
      parsed.replaceSync(css);
      const rules = [...parsed.cssRules].map(({ cssText }) => cssText);
      const scoped = rules.filter((rule) => !GLOBAL_RULE.test(rule)).join("\n");
      return [
        ...rules.filter((rule) => GLOBAL_RULE.test(rule)),
        `@scope ([data-t3-region="${region}"]) {\n${scoped}\n}`,
      ].join("\n");
    },
  };
}
