import type { Context, Entrypoint } from "@trestle/plugin-sdk/sidecar-ui";
import { mountDialog } from "./dialog.ts";
import { button, element } from "./dom.ts";
import { STYLES } from "./styles.ts";

const CLOCK = `<svg viewBox="0 0 24 24" aria-hidden="true"><circle cx="12" cy="12" r="10"/><path d="M12 7v5l3 3"/></svg>`;

function mountButton(root: HTMLElement, { plugin, host }: Context): void {
  const opener = button("Schedules", () => host.navigation.open(plugin.id, "schedules"), {
    className: "opener",
  });
  opener.insertAdjacentHTML("afterbegin", CLOCK);
  root.append(opener);
}

export default {
  mount(root, context) {
    document.head.append(element("style", {}, STYLES));
    return context.contribution.id === "button"
      ? mountButton(root, context)
      : mountDialog(root, context.host);
  },
} satisfies Entrypoint;
