import type { Entrypoint, ProviderContext } from "@trestle/plugin-sdk/sidecar-ui";
import type { Entry, State } from "../model.ts";
import { follow } from "./follow.ts";
import { PAGE } from "./page.ts";

function mount(root: HTMLElement, context: ProviderContext): void {
  const { session } = context.host;
  root.innerHTML = PAGE;
  const part = <Part extends HTMLElement>(id: string): Part => root.querySelector(`#${id}`) as Part;
  const log = part("log");
  const field = part<HTMLTextAreaElement>("field");
  const form = part<HTMLFormElement>("form");

  const attempt = async (work: () => unknown): Promise<void> => {
    part("problem").textContent = "";
    try {
      await work();
    } catch (error) {
      // Its `code` says why too, for a UI that wants words of its own.
      part("problem").textContent = error instanceof Error ? error.message : String(error);
    }
  };

  const showState = (state: State): void => {
    part("stop").hidden = state !== "busy";
    part("handoff").hidden = state === "handed-off";
    part("handback").hidden = state !== "handed-off";
  };
  // A note can come in the middle of a reply, so only a prompt ends one.
  let reply: HTMLElement | undefined;
  const show = (entry: Entry): void => {
    if (entry.kind === "state") showState(entry.state);
    else if (entry.kind === "reply" && reply) reply.append(entry.text);
    else {
      const line = Object.assign(document.createElement("p"), {
        className: entry.kind,
        textContent: entry.text,
      });
      log.append(line);
      if (entry.kind !== "note") reply = entry.kind === "reply" ? line : undefined;
    }
  };

  // The frame goes when the user switches threads, so the draft is kept outside it.
  const draftKey = `draft:${context.session.id}`;
  const keepDraft = (): void =>
    field.value ? localStorage.setItem(draftKey, field.value) : localStorage.removeItem(draftKey);
  const send = async (): Promise<void> => {
    const text = field.value;
    if (text.trim() === "") return;
    field.value = "";
    keepDraft();
    await session.send(text).catch((error: unknown) => {
      field.value = text + field.value;
      keepDraft();
      throw error;
    });
  };

  const showDraft = (): void => {
    field.value = localStorage.getItem(draftKey) ?? "";
  };
  showDraft();
  // Another tab has changed or sent it.
  addEventListener("storage", ({ key }) => key === draftKey && showDraft());
  field.oninput = keepDraft;
  field.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    void attempt(send);
  };
  // Each of these buttons hides itself, and the keyboard must not go with it.
  const onPress = (id: string, work: () => unknown): void => {
    part(id).onclick = () => {
      field.focus();
      void attempt(work);
    };
  };
  onPress("stop", () => session.interrupt());
  onPress("handoff", () => session.handoff?.());
  onPress("handback", () => session.handback?.());

  field.focus();
  void attempt(() => follow(context, show));
}

export default { mount } satisfies Entrypoint<ProviderContext>;
