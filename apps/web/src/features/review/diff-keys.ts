import type { Accessor } from "solid-js";
import type { VirtualizerHandle } from "virtua/solid";
import { registerCommands } from "../../workbench/command-registry.ts";

const STOPS = "[data-file], [data-hunk]";
const MOST_FRAMES = 30;

interface DiffList {
  paths: Accessor<string[]>;
  element(): HTMLElement | undefined;
  handle(): VirtualizerHandle | undefined;
}

/** The commands that move the focus between the files and hunks of a list, only a part of which is drawn. */
export function registerDiffKeys({ paths, element, handle }: DiffList): void {
  const cardOf = (path: string | undefined): Element | null | undefined =>
    element()
      ?.querySelector(`[data-file="${CSS.escape(path ?? "")}"]`)
      ?.closest("section");
  const focusedIndex = (): number => {
    const header = document.activeElement?.closest("section")?.querySelector<HTMLElement>("[data-file]");
    return paths().indexOf(header?.dataset.file ?? "");
  };

  const focus = (stop: HTMLElement): void => {
    (stop.querySelector<HTMLElement>("button:enabled") ?? stop).focus({ preventScroll: true });
    if (stop.matches("[data-hunk]")) stop.scrollIntoView({ block: "center" });
  };
  const enterFile = (index: number, stopAt: 0 | -1, frames = 0): void => {
    if (index < 0 || index >= paths().length) return;
    const stop = [...(cardOf(paths()[index])?.querySelectorAll<HTMLElement>(STOPS) ?? [])].at(stopAt);
    if (frames === 0 && !stop?.matches("[data-hunk]")) handle()?.scrollToIndex(index);
    if (stop) focus(stop);
    else if (frames < MOST_FRAMES) requestAnimationFrame(() => enterFile(index, stopAt, frames + 1));
  };
  const toFile = (step: 1 | -1): void => {
    const index = focusedIndex();
    const list = handle();
    enterFile(index < 0 ? (list?.findItemIndex(list.scrollOffset) ?? 0) : index + step, 0);
  };
  const toHunk = (step: 1 | -1): void => {
    const [index, from] = [focusedIndex(), document.activeElement];
    if (index < 0 || !from) return void toFile(step);
    const way = step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
    const stops = [...(cardOf(paths()[index])?.querySelectorAll<HTMLElement>(STOPS) ?? [])];
    const next = stops
      .filter((stop) => !stop.contains(from) && from.compareDocumentPosition(stop) & way)
      .at(step > 0 ? 0 : -1);
    if (next?.matches("[data-hunk]")) focus(next);
    else if (next) enterFile(index, 0);
    else enterFile(index + step, step > 0 ? 0 : -1);
  };

  registerCommands(() => [
    { id: "changes.nextHunk", title: "Go to the next hunk", repeats: true, run: () => toHunk(1) },
    { id: "changes.previousHunk", title: "Go to the previous hunk", repeats: true, run: () => toHunk(-1) },
    { id: "changes.nextFile", title: "Go to the next changed file", repeats: true, run: () => toFile(1) },
    {
      id: "changes.previousFile",
      title: "Go to the previous changed file",
      repeats: true,
      run: () => toFile(-1),
    },
  ]);
}
