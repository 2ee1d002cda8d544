export type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;
type Values = Record<string, string | undefined>;

export interface FormDraft {
  /** The schedule was saved elsewhere, with other values, since this edit began. */
  isOutdated: boolean;
  discard(): void;
}

/**
 * Keeps what is changed in a form under `key`, and puts back what was kept before or is typed in another tab. The
 * controls must hold the saved values when this is called.
 */
export function keepForm(
  key: string,
  form: HTMLFormElement,
  controls: Record<string, Control>,
  onShown: () => void,
): FormDraft {
  const named = Object.entries(controls);
  const read = (): Values => Object.fromEntries(named.map(([name, control]) => [name, control.value]));
  const saved = read();
  const kept = (): { changes: Values; base: Values } =>
    JSON.parse(localStorage.getItem(key) ?? "null") ?? { changes: {}, base: saved };
  const discard = (): void => localStorage.removeItem(key);

  form.addEventListener("input", () => {
    const changes = Object.entries(read()).filter(([name, value]) => value !== saved[name]);
    if (changes.length === 0) discard();
    else localStorage.setItem(key, JSON.stringify({ ...kept(), changes: Object.fromEntries(changes) }));
  });

  const show = (): void => {
    const values = { ...saved, ...kept().changes };
    for (const [name, control] of named) control.value = values[name] ?? "";
    onShown();
  };
  show();
  // Only one form shows at a time, so the next takes this one's place.
  window.onstorage = (event) => {
    if (event.key === key && form.isConnected) show();
  };

  const { changes, base } = kept();
  return { discard, isOutdated: Object.keys(changes).some((name) => base[name] !== saved[name]) };
}
