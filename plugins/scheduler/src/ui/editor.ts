import type { Host } from "@trestle/plugin-sdk/sidecar-ui";
import type { Timing } from "../model.ts";
import { type Cadence, DAYS, fromCron, LOCAL_ZONE, moment, REPEATS, toCron } from "./cadence.ts";
import { call, reasonOf } from "./client.ts";
import { box, button, element, field, select } from "./dom.ts";
import { type Control, keepForm } from "./form-draft.ts";

type Options = [value: string, label: string][];

const ACCESS: Options = [
  ["sandboxed", "Sandboxed: shut in, and only a new host asks"],
  ["ask", "Ask first: it waits for you"],
  ["full", "Full access: it runs anything without asking"],
];

/** What was saved stays a choice, so that saving again never moves a schedule elsewhere unasked. */
const including = (options: Options, saved: string | null | undefined): Options =>
  !saved || options.some(([value]) => value === saved)
    ? options
    : [...options, [saved, `${saved} (unavailable)`]];

/** The form for a schedule, or for a new one if `id` is null. */
export async function editor(host: Host, id: string | null, onDone: () => void): Promise<HTMLElement> {
  const [{ projects }, { providers }, saved] = await Promise.all([
    host.rpc.call("projects.list"),
    host.rpc.call("sessions.providers"),
    id === null ? null : call(host, "get", { id }),
  ]);
  if (!saved && projects.length === 0) throw new Error("Add a project first: a schedule runs in one.");
  const projectOptions: Options = projects.map(({ path, name }) => [path, name]);
  const providerOptions: Options = providers.map(({ key, label }) => [key, label]);

  const name = element("input", {
    required: true,
    value: saved?.name ?? "",
    placeholder: "Update dependencies",
  });
  const prompt = element("textarea", { required: true, rows: 5, value: saved?.prompt ?? "" });
  const project = select(including(projectOptions, saved?.projectPath), saved?.projectPath ?? "");
  const provider = select(
    [["", "Default"], ...including(providerOptions, saved?.provider)],
    saved?.provider ?? "",
  );
  const unconfined = saved?.fullAccess ? "full" : "ask";
  const access = select(ACCESS, !saved || saved.sandboxed ? "sandboxed" : unconfined);
  const when = timingFields(host, saved ?? { cron: "0 9 * * 1-5", timeZone: LOCAL_ZONE });
  const problem = element("p", { className: "problem", role: "alert" });
  const draftId = id ?? crypto.randomUUID();

  const finish = (): void => {
    draft.discard();
    onDone();
  };
  const attempt = (change: Promise<void>): void => {
    change.then(finish, (error: unknown) => problem.replaceChildren(reasonOf(error)));
  };
  const save = (event: SubmitEvent): void => {
    event.preventDefault();
    attempt(
      call(host, "save", {
        ...when.read(),
        id: draftId,
        name: name.value,
        prompt: prompt.value,
        projectPath: project.value,
        provider: provider.value || null,
        fullAccess: access.value === "full",
        sandboxed: access.value === "sandboxed",
      }),
    );
  };
  const reallyDelete = button("Delete for good", () => attempt(call(host, "remove", { id: draftId })), {
    className: "danger apart",
  });
  reallyDelete.toggleAttribute("data-consequential");
  const askToDelete = button(
    "Delete…",
    () => {
      askToDelete.replaceWith(reallyDelete);
      reallyDelete.focus();
    },
    { className: "quiet apart" },
  );

  const form = element(
    "form",
    { onsubmit: save, oninput: () => problem.replaceChildren() },
    field("Name", name),
    field("Prompt", prompt),
    box("fields", field("Project", project), field("Agent", provider)),
    when.fields,
    field("Access", access),
    problem,
    box(
      "actions",
      saved && askToDelete,
      button("Cancel", finish),
      element("button", { type: "submit", className: "primary" }, "Save"),
    ),
  );
  const controls = { name, prompt, project, provider, access, ...when.controls };
  const draft = keepForm(`draft:${id ?? "new"}`, form, controls, when.update);
  if (draft.isOutdated)
    problem.append(
      "This schedule was changed elsewhere during your edit. Save replaces that change, and Cancel keeps it.",
    );
  return form;
}

interface TimingFields {
  fields: HTMLElement;
  controls: Record<string, Control>;
  read(): Timing;
  /** Shows what follows from the controls' values. */
  update(): void;
}

function timingFields(host: Host, { cron, timeZone }: Timing): TimingFields {
  const initial = fromCron(cron);
  const repeat = select(Object.entries(REPEATS), initial.repeat);
  const day = select(Object.entries(DAYS), initial.day);
  const time = element("input", { type: "time", required: true, value: initial.time });
  const expression = element("input", { required: true, value: cron, className: "mono", spellcheck: false });
  const next = element("p", { className: "muted", role: "status" });

  const read = (): Timing => {
    const chosen = repeat.value as Cadence["repeat"];
    return {
      timeZone,
      cron: toCron({ repeat: chosen, time: time.value, day: day.value, cron: expression.value }),
    };
  };
  const update = (): void => {
    day.disabled = repeat.value !== "weekly";
    expression.disabled = repeat.value !== "cron";
    time.disabled = repeat.value === "cron" || repeat.value === "hourly";
    if (!time.validity.valid) return;
    if (expression.disabled) expression.value = read().cron;
    void call(host, "preview", read())
      .then((at) => `Next run: ${moment(at)}`, reasonOf)
      .then((text) => next.replaceChildren(text));
  };
  update();
  const labelled = [
    field("Repeat", repeat),
    field("On", day),
    field(`At (${timeZone})`, time),
    field("Cron", expression),
  ];
  return {
    read,
    update,
    controls: { repeat, day, time, expression },
    fields: element("div", { className: "timing", oninput: update }, box("fields", ...labelled), next),
  };
}
