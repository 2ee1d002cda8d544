const STEPS: Record<string, number> = { ArrowUp: -1, ArrowDown: 1 };

/** For a list's `onKeyDown`: Up and Down move the focus between its `data-row`s, and Left and Right fold them. */
export function moveBetweenRows(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
  const rows = [...event.currentTarget.querySelectorAll<HTMLElement>("[data-row]")];
  const row = rows.find((candidate) => candidate === event.target);
  if (!row || event.ctrlKey || event.metaKey || event.altKey) return;
  const step = STEPS[event.key];
  const folds = row.ariaExpanded && event.key === (row.ariaExpanded === "true" ? "ArrowLeft" : "ArrowRight");
  if (step) rows[rows.indexOf(row) + step]?.focus();
  else if (folds) row.click();
  else return;
  event.preventDefault();
}
