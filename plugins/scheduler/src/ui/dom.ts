type Child = Node | string | null | false;

/** Strings become text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flatMap((child) => child || []));
  return made;
}

export const box = (className: string, ...children: Child[]): HTMLElement =>
  element("div", { className }, ...children);

export const button = (
  label: string,
  onclick: () => unknown,
  more: Partial<HTMLButtonElement> = {},
): HTMLButtonElement => element("button", { type: "button", onclick, ...more }, label);

export const field = (label: string, control: HTMLElement): HTMLElement =>
  element("label", { className: "field" }, element("span", {}, label), control);

export function select(options: [value: string, label: string][], chosen: string): HTMLSelectElement {
  const choices = options.map(([value, label]) => new Option(label, value, false, value === chosen));
  return element("select", {}, ...choices);
}
