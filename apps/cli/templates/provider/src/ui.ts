import type { Entrypoint, ProviderContext } from "@trestle/plugin-sdk/sidecar-ui";
import type { Entry, Message } from "./transcript.ts";
import css from "./ui.css?inline";

function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), properties);
}

export default {
  mount(root, { host, session }) {
    const log = element("div", { role: "log" });
    const form = element("form");
    const field = element("input", { ariaLabel: "Message", placeholder: "Message", required: true });
    const report = (error: Error): void => host.data.notify(error.message);
    const interrupt = (): unknown => host.session.interrupt().catch(report);
    form.append(
      field,
      element("button", { textContent: "Send" }),
      element("button", { type: "button", textContent: "Stop", onclick: interrupt }),
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      const text = field.value;
      field.value = "";
      host.session.send(text).catch((error: Error) => {
        field.value = text + field.value;
        report(error);
      });
    };
    root.append(element("style", { textContent: css }), log, form);

    let shown = 0;
    function show({ seq, payload }: Entry): void {
      if (seq <= shown) return;
      shown = seq;
      log.append(element("p", { className: payload.role, textContent: payload.text }));
      log.scrollTop = log.scrollHeight;
    }

    async function showStored(): Promise<void> {
      const page = await host.call<Entry[]>("transcript", { sessionId: session.id, after: shown });
      page.forEach(show);
      if (page.length > 0) await showStored();
    }

    // Listen first, and show what comes only after what is stored, so that nothing is missed or doubled.
    const unsubscribe = host.session.onEvent<Message>((entry) => void stored.then(() => show(entry)));
    const stored = showStored().catch(report);
    return () => {
      unsubscribe();
      root.replaceChildren();
    };
  },
} satisfies Entrypoint<ProviderContext>;
