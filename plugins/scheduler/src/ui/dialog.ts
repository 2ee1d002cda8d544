import type { Host } from "@trestle/plugin-sdk/sidecar-ui";
import type { Run, Summary } from "../model.ts";
import { inWords, moment } from "./cadence.ts";
import { call, reasonOf } from "./client.ts";
import { box, button, element } from "./dom.ts";
import { editor } from "./editor.ts";

const POLL_MS = 1000;
const STATES: Record<Run["state"], string> = { starting: "Starting", started: "Started", failed: "Failed" };

/** The schedules with their recent runs, or the form for one of them. */
export function mountDialog(root: HTMLElement, host: Host): () => void {
  let editing = false;
  let shown = "";
  let poll: ReturnType<typeof setTimeout> | undefined;
  const report = (error: unknown): void => host.data.notify(reasonOf(error));
  const act = (change: Promise<void>): Promise<void> => change.then(host.data.changed).catch(report);

  const refresh = async (): Promise<void> => {
    const [schedules, runs] = await Promise.all([call(host, "list"), call(host, "history")]);
    const latest = JSON.stringify([schedules, runs]);
    clearTimeout(poll);
    if (runs.some(({ state }) => state === "starting")) poll = setTimeout(show, POLL_MS);
    if (editing || latest === shown) return;
    shown = latest;
    const focused = document.activeElement?.id;
    root.replaceChildren(overview(schedules, runs));
    if (focused) document.getElementById(focused)?.focus();
  };
  const show = (): Promise<void> =>
    refresh().catch((error: unknown) => {
      if (editing) return;
      shown = "";
      root.replaceChildren(
        box("page", box("problem", reasonOf(error)), box("actions", button("Try again", show))),
      );
    });

  const leaveEditor = (): void => {
    editing = false;
    shown = "";
    void host.data.changed().catch(show);
  };
  const edit = (id: string | null): Promise<void> =>
    editor(host, id, leaveEditor).then((form) => {
      editing = true;
      root.replaceChildren(form);
      form.querySelector("input")?.focus();
    }, report);

  const scheduleRow = (schedule: Summary): HTMLElement => {
    const { id, name, nextAt, projectPath } = schedule;
    const paused = nextAt === null;
    const action = (key: string, label: string, run: () => unknown): HTMLElement =>
      button(label, run, { id: `${key}-${id}`, className: "quiet", ariaLabel: `${label}: ${name}` });
    const runNow = action("run", "Run now", () => act(call(host, "runNow", { id })));
    runNow.toggleAttribute("data-consequential");
    const facts = [
      projectPath.split("/").at(-1),
      inWords(schedule),
      paused ? "Paused" : `Next ${moment(nextAt)}`,
    ];
    return element(
      "li",
      {},
      box("text", box("name", name), box("muted", facts.join(" · "))),
      box(
        "buttons",
        runNow,
        action("pause", paused ? "Resume" : "Pause", () =>
          act(call(host, "setPaused", { id, paused: !paused })),
        ),
        action("edit", "Edit", () => edit(id)),
      ),
    );
  };

  const overview = (schedules: Summary[], runs: Run[]): HTMLElement =>
    box(
      "page",
      box(
        "intro",
        element(
          "p",
          { className: "muted" },
          "A schedule creates a task and starts an agent on it, again and again.",
        ),
        button("New schedule", () => edit(null), { id: "new", className: "primary" }),
      ),
      schedules.length > 0 && element("ul", { ariaLabel: "Schedules" }, ...schedules.map(scheduleRow)),
      runs.length > 0 && element("h2", {}, "Recent runs"),
      runs.length > 0 && element("ul", { ariaLabel: "Recent runs" }, ...runs.map(runRow)),
    );

  // The first Escape leaves the form, and only the second closes the dialog.
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Escape" || event.isComposing || !editing) return;
    event.preventDefault();
    leaveEditor();
  };
  addEventListener("keydown", onKeyDown);
  const stopListening = host.data.onChanged(show);
  void show();
  return () => {
    removeEventListener("keydown", onKeyDown);
    stopListening();
    clearTimeout(poll);
  };
}

function runRow({ name, at, state, taskKey, problem }: Run): HTMLElement {
  return element(
    "li",
    {},
    box("text", box("", taskKey ? `${taskKey} ${name}` : name), problem && box("problem", problem)),
    box("muted", moment(at)),
    box(`state ${state}`, STATES[state]),
  );
}
