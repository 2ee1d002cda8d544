/** Plain HTTP under a host name is not a secure context, and lacks the clipboard API. */
export async function copyText(text: string): Promise<void> {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  const supply = (event: ClipboardEvent): void => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", supply);
  if (!copied) throw new Error("The browser would not copy. Select the text and copy it by hand.");
}

/** Keys that an input method is using must reach no handler, so confirming text never submits or closes anything. */
export function shieldComposition(): void {
  const shield = (event: KeyboardEvent): void => {
    // A terminal needs them: they are how Android's keyboard deletes.
    if (event.target instanceof Element && event.target.closest("[data-terminal]")) return;
    // Safari ends the composition first, and marks the key only by this code.
    if (event.isComposing || event.keyCode === 229) event.stopImmediatePropagation();
  };
  window.addEventListener("keydown", shield, { capture: true });
}
