/** They mean something to a list or a field, and put no text in it. */
const STEERING_KEYS = ["Enter", "ArrowUp", "ArrowDown"];

type Typed = { text: string } | { key: string };

/** For each field that is holding keys, what it took the focus from. */
const takenFrom = new WeakMap<Element, Element | null>();

/** What the user last gave the focus. */
export function focusedElement(): Element | null {
  const active = document.activeElement;
  return (active && takenFrom.get(active)) ?? active;
}

/**
 * Loads something, and then shows it. What is typed meanwhile goes to whatever has the focus afterwards, and Escape
 * gives up. A real field does the holding, so input methods and pasting work, and so does coming from a plugin's frame.
 */
export async function holdKeys<Loaded>(
  loading: Promise<Loaded>,
  show: (loaded: Loaded) => void,
): Promise<void> {
  const typed: Typed[] = [];
  const field = document.createElement("textarea");
  const previous = focusedElement();
  const release = (): void => {
    if (document.activeElement === field && previous instanceof HTMLElement) previous.focus();
    field.remove();
  };
  // A phone's keyboard stays down, and Kobalte lets the focus leave an open dialog for this.
  Object.assign(field, { className: "sr-only fixed top-0", ariaLabel: "Opening", inputMode: "none" });
  field.toggleAttribute("data-kb-top-layer");
  field.addEventListener("keydown", (event) => {
    const { key, repeat, ctrlKey, metaKey, altKey, shiftKey } = event;
    event.stopPropagation();
    if (key === "Escape") release();
    if (key !== "Tab" && !STEERING_KEYS.includes(key)) return;
    event.preventDefault();
    if (repeat || ctrlKey || metaKey || altKey || shiftKey) return;
    typed.push({ text: field.value }, { key });
    field.value = "";
  });
  takenFrom.set(field, previous);
  document.body.append(field);
  field.focus();

  try {
    const loaded = await loading;
    if (!field.isConnected) return;
    show(loaded);
    // The router takes a microtask.
    await Promise.resolve();
  } finally {
    release();
  }
  for (const input of [...typed, { text: field.value }]) {
    replay(input);
    // Enter may have led to another page, and what follows is for that one.
    await Promise.resolve();
  }
}

/** Only into a field. A key that a script sends presses no button and submits no form, so nothing is confirmed unseen. */
function replay(input: Typed): void {
  const target = document.activeElement;
  if (!(target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement)) return;
  if ("text" in input) {
    if (input.text) document.execCommand("insertText", false, input.text);
    return;
  }
  const isUnused = target.dispatchEvent(
    new KeyboardEvent("keydown", { ...input, bubbles: true, cancelable: true }),
  );
  if (isUnused && input.key === "Enter" && target instanceof HTMLTextAreaElement) replay({ text: "\n" });
}
