import "@trestle/design/plugin-kit.css";
import { createMemo, For, type JSX, onCleanup, Show } from "solid-js";
import { setInfluence } from "../../../workbench/parts.tsx";
import { mayRun } from "../frames/watchdog.ts";
import type { UiPlugin } from "../ui-plugins.ts";
import { Additions, menuItems, redrawing } from "./additions.tsx";
import { Page } from "./page.tsx";
import { halfThatDraws, halvesIn, leadingHalves, setFailure, uiProblem } from "./state.ts";
import { WebHalf } from "./web-half.tsx";

interface WebHalvesProps {
  plugins: UiPlugin[];
  isLeading(plugin: UiPlugin): boolean;
  sheetsOf(plugin: UiPlugin): string[];
}

export default function WebHalves(props: WebHalvesProps): JSX.Element {
  setInfluence({
    drawerOf: (part) => halfThatDraws(part)?.drawPart,
    collapsesComposer: () => leadingHalves().some(({ offer }) => offer.collapseOnScroll),
    ...{ Additions, Page, menuItems, redrawing },
    badges: (environment, threadId) =>
      halvesIn(environment).flatMap((half) => {
        const badge = half.badges().get(threadId);
        return badge ? { ...badge, name: half.plugin.name } : [];
      }),
    mentions: (environment) => halvesIn(environment).flatMap(({ offer }) => offer.mentions),
  });
  onCleanup(() => setInfluence(undefined));
  return (
    <For each={props.plugins}>
      {(plugin) => {
        const { key, ui, environment, id } = plugin;
        setFailure(key, undefined);
        onCleanup(() => setFailure(key, undefined));
        // Starting needs the bridge. Going on does not.
        const isReachable = (): boolean =>
          environment.state() === "online" && Boolean(environment.plugins.find(id)?.ui);
        const isOn = createMemo(
          (was) => mayRun(plugin) && !uiProblem(key, ui.revision) && (was || isReachable()),
          false,
        );
        return (
          <Show when={isOn()}>
            <WebHalf plugin={plugin} leads={props.isLeading(plugin)} sheets={props.sheetsOf(plugin)} />
          </Show>
        );
      }}
    </For>
  );
}
