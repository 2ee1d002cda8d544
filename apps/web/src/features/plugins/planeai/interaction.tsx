import type { Answers } from "@trestle/protocol/frames";
import type { InteractionCalls, PlaneaiFrameCalls, ProjectChoice } from "@trestle/protocol/planeai-frame";
import { createSignal, type JSX, lazy, onCleanup, Show } from "solid-js";
import { z } from "zod";
import { CloseDialog } from "../../../ui/close-dialog.ts";
import { registerPrompts, type Toast } from "../../../ui/toasts.tsx";
import { isDialogOpen } from "../../../workbench/dialog-host.tsx";
import { checked } from "../frames/link.ts";
import { shownOffer } from "./navigation.ts";
import type { Offer } from "./offers.ts";

const AddProjectDialog = lazy(() => import("../../projects/add-project-dialog.tsx"));

const MOST_TOASTS = 50;
const NEWS_MS = 10_000;

const Id = z.string().min(1).max(200);
const clipped = (most: number) => z.string().transform((text) => text.slice(0, most));
const Key = z
  .string()
  .regex(/^(Enter|[abe-z])$/, 'A key is "Enter", or a lowercase letter other than c and d');

const Request = z.object({
  id: Id,
  kind: z.enum(["success", "error", "info", "warning"]).catch("info"),
  message: clipped(1000),
  detail: clipped(4000).nullish(),
  choices: z.array(z.object({ key: Key, label: clipped(80) })).max(8),
  dismissible: z.boolean(),
});

interface Interaction {
  answers: Answers<InteractionCalls>;
  /** Its own modal, since the app's one dialog may hold the frame that asked for it. */
  projectForm: JSX.Element;
}

/** Serves one frame's `host.interaction`. What it shows goes with the calling owner. */
export function createInteraction({ plugin }: Offer, onEnded: PlaneaiFrameCalls["toastEnded"]): Interaction {
  const [shown, setShown] = createSignal<{ id: string; toast: Toast }[]>([]);
  const [form, setForm] = createSignal<(project: ProjectChoice | null) => void>();
  registerPrompts(() => shown().map(({ toast }) => toast));
  onCleanup(() => setShown([]));

  const remove = (id: string): void => void setShown((all) => all.filter((other) => other.id !== id));
  const show = ({ id, kind, message, detail, choices, dismissible }: z.output<typeof Request>): void => {
    const end = (choice: number | null): void => {
      if (!shown().some((entry) => entry.toast === toast)) return;
      remove(id);
      onEnded(id, choice);
    };
    const toast: Toast = {
      title: `${plugin.name}: ${message}`,
      description: detail ?? undefined,
      tone: kind,
      choices: choices.map((choice, index) => ({ ...choice, run: () => end(index) })),
      onDismiss: dismissible ? () => end(null) : null,
    };
    const known = shown().some((entry) => entry.id === id);
    if (!known && shown().length >= MOST_TOASTS)
      throw new Error(`A frame can show ${MOST_TOASTS} toasts at most.`);
    setShown((all) =>
      known ? all.map((entry) => (entry.id === id ? { id, toast } : entry)) : [...all, { id, toast }],
    );
    if (dismissible && choices.length === 0 && kind !== "error") setTimeout(end, NEWS_MS, null);
  };

  const openProjectForm = (): Promise<ProjectChoice | null> | null => {
    // Never over a form of the app's own that the user is filling in.
    if (form() || (isDialogOpen() && !shownOffer())) return null;
    const opener = document.activeElement;
    return new Promise((resolve) =>
      setForm(() => (project: ProjectChoice | null) => {
        setForm();
        if (opener instanceof HTMLElement) opener.focus();
        resolve(project);
      }),
    );
  };

  return {
    answers: { showToast: checked([Request], show), dismissToast: checked([Id], remove), openProjectForm },
    projectForm: (
      <Show when={form()} keyed>
        {(finish) => (
          <CloseDialog.Provider value={() => finish(null)}>
            <AddProjectDialog onAdded={({ id, name, path }) => finish({ id, name, path })} />
          </CloseDialog.Provider>
        )}
      </Show>
    ),
  };
}
