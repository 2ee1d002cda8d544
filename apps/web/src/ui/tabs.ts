/** For a tab list's `onKeyDown`: the arrow keys choose the tab to either side. */
export function moveBetweenTabs(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const tabs = [...event.currentTarget.querySelectorAll<HTMLElement>("[role=tab]")];
  const next = step && tabs.at((tabs.findIndex((tab) => tab.ariaSelected === "true") + step) % tabs.length);
  if (!next) return;
  next.click();
  next.focus();
}
