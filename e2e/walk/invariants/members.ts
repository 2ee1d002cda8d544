import { writePlugin } from "../../support/plugins.ts";
import { eventually } from "../world.ts";

const SERVER = `
  api.slashCommands.register({ name: "walk", description: "Walks" }, () => {});
  api.providers.registerAcpAgent({ id: "agent", label: "Walker", command: "no-such-program" });
  api.http.route({ path: "in", secret: "sixteen-letters-or-more" }, () => {});
  api.turns.afterRunCompleted(() => {});
  api.turns.beforeDispatch(() => {});
  api.turns.onRuntimeRequest(() => {});`;

const WEB = `export default { activate(api) {
  const button = (id) => ({ id, label: "Member " + id, run() {} });
  api.threads.addHeaderButton(button("header"));
  api.composer.addButton(button("composer"));
  api.pages.register({ name: "page", title: "Member page", component: () => null });
  api.sidebar.addSection({ name: "section", title: "Members", component: () => "Member section" });
} };`;

const count = (page, label) => page.getByText(`Member ${label}`, { exact: true }).count();

export const memberInvariants = [
  {
    name: "what a plugin has registered is there once while it is on, and gone when it is off",
    async start({ main: { bridge } }) {
      const capabilities = [
        "commands.register",
        "providers.register",
        "http.route",
        "turns.observe",
        "turns.intercept",
        "requests.answer",
      ];
      const parts = { name: "Members", server: SERVER, web: WEB, trestle: { capabilities } };
      await bridge.api.plugins.install.mutate({ path: writePlugin(bridge, "members", parts) });
    },
    async check({ page, main, place, beside }) {
      const on = Number(main.plugins.has("members"));
      const { api, url } = main.bridge;
      const headers = { authorization: "Bearer sixteen-letters-or-more" };
      const found = async () => ({
        page: await count(page, "page"),
        command: (await api.plugins.list.query()).flatMap(({ ui }) => ui?.slashCommands ?? []).length,
        provider: (await api.providers.list.query()).filter(({ key }) => key === "members_agent").length,
        route: Number((await fetch(`${url}/hooks/members/in`, { method: "POST", headers })).status !== 401),
        ...(!on && { others: await page.getByText(/^Member /).count() }),
        ...(on && place.thread && !beside && { header: await count(page, "header") }),
      });
      const header = on && place.thread && !beside && { header: Number(place.environment === main) };
      await eventually(found).toEqual({
        page: on,
        command: on,
        provider: on,
        route: on,
        ...(!on && { others: 0 }),
        ...header,
      });
    },
  },
];
