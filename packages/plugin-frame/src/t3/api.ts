import { demand, isComponent, isText, matches } from "@trestle/plugin-sdk/kit/arguments";
import type { WebPluginApi } from "@trestle/plugin-sdk/web";
import { COMMAND_ID, PANEL_NAME, REGIONS, TOAST_TYPES, WEB_HALF_LIMITS } from "@trestle/protocol/web-half";
import type { App } from "./app.ts";
import type { Assets } from "./assets.ts";
import type { PartComponent, Registrations } from "./registrations.ts";
import type { Styles } from "./styles.ts";

const API_VERSION = 2;

interface Context extends Pick<WebPluginApi, "id" | "environmentId" | "rpc"> {
  app: App;
  assets: Assets;
  registrations: Registrations;
  styles: Styles;
}

/** What `activate` receives. */
export function createApi({
  id,
  environmentId,
  rpc,
  app,
  assets,
  registrations,
  styles,
}: Context): WebPluginApi {
  const { panels, commands, parts, change } = registrations;
  const members = registrations.members.createApi();
  return {
    ...members,
    version: API_VERSION,
    id,
    environmentId,
    rpc,
    rightPanel: {
      register({ name, title, component }) {
        demand(matches(name, PANEL_NAME), "A panel's name takes 1 to 64 letters, digits, _ and -.");
        demand(isText(title), "A panel needs a title.");
        demand(isComponent(component), "A panel needs a component.");
        demandRoom(panels, name, "panels");
        change(() => panels.set(name, { name, title, component }));
      },
    },
    settings: {
      registerPanel(component) {
        demand(isComponent(component), "A settings panel needs a component.");
        change(() => Object.assign(registrations, { settingsPanel: component }));
      },
    },
    commands: {
      register(command) {
        demand(
          matches(command.id, COMMAND_ID),
          "A command's id takes 1 to 32 lowercase letters, digits and hyphens.",
        );
        demand(isText(command.title), "A command needs a title.");
        demand(typeof command.run === "function", "A command needs a run function.");
        demandRoom(commands, command.id, "commands");
        change(() => commands.set(command.id, command));
      },
    },
    ui: {
      replace(part, component) {
        demand(isText(part) && isComponent(component), "ui.replace takes a part's name and a component.");
        change(() => parts.set(part, component as unknown as PartComponent));
      },
    },
    composer: {
      ...members.composer,
      setCollapseOnScroll: (collapse) =>
        change(() => Object.assign(registrations, { collapse: Boolean(collapse) })),
    },
    assetUrl: assets.url,
    injectStyles(css, options) {
      const region = options?.region;
      demand(typeof css === "string", "injectStyles takes CSS as a string.");
      demand(region === undefined || REGIONS.includes(region), `A region is one of ${REGIONS.join(", ")}.`);
      const sheet = region ? styles.confine(css, region) : css;
      if (registrations.styles.join("").length + sheet.length > WEB_HALF_LIMITS.styleCharacters)
        throw new RangeError(
          `A plugin can inject ${WEB_HALF_LIMITS.styleCharacters} characters of CSS in all.`,
        );
      styles.inject(id, sheet);
      change(() => registrations.styles.push(sheet));
    },
    navigate(path) {
      demand(matches(path, /^\/(?![/\\])/), 'navigate takes a path in the app, starting with one "/".');
      app.navigate(path).catch(console.error);
    },
    toast({ title, description, type = "info" }) {
      demand(isText(title), "A toast needs a title.");
      demand(TOAST_TYPES.includes(type), `A toast's type is one of ${TOAST_TYPES.join(", ")}.`);
      app.toast({ title, description: String(description ?? ""), type }).catch(console.error);
    },
    onDeactivate(cleanup) {
      demand(typeof cleanup === "function", "onDeactivate takes a function.");
      registrations.addCleanup(cleanup);
    },
  };
}

function demandRoom(taken: Map<string, unknown>, key: string, kind: "panels" | "commands"): void {
  if (!taken.has(key) && taken.size >= WEB_HALF_LIMITS[kind])
    throw new RangeError(`A plugin can register ${WEB_HALF_LIMITS[kind]} ${kind}.`);
}
