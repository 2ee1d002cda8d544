import { createSignal } from "solid-js";

const [trackLook, notify] = createSignal(undefined, { equals: false });

/** Call it in an effect that reads computed colours, to run again after the theme or a plugin's styles change. */
export { trackLook };

export function lookChanged(): void {
  // Readers must see the page after every effect of this change has written to it.
  queueMicrotask(notify);
}

/** Adds a stylesheet after the app's own and the theme. Sheets apply in the order of their `order` keys. */
export function addStyles(pluginId: string, css: string, order: string): () => void {
  const style = Object.assign(document.createElement("style"), { textContent: css });
  Object.assign(style.dataset, { plugin: pluginId, order });
  const sheets = [...document.head.querySelectorAll<HTMLElement>("style[data-order]")];
  document.head.insertBefore(style, sheets.find(({ dataset }) => (dataset.order ?? "") > order) ?? null);
  lookChanged();
  return () => {
    style.remove();
    lookChanged();
  };
}
