import X from "lucide-solid/icons/x";
import { createMemo, type JSX, type ParentProps, Show } from "solid-js";
import { useEnvironment } from "../../../client/context.ts";
import { pathIn } from "../../../client/page-environment.ts";
import { IconButton } from "../../../ui/button.tsx";
import { EnvironmentPicker } from "../../../workbench/environment-picker.tsx";
import { useClosePage } from "../../../workbench/framed-pages.ts";
import { TitleBar } from "../../../workbench/title-bar.tsx";
import { halvesIn, type RunningHalf } from "./state.ts";

export const pagePath = ({ plugin }: RunningHalf, name: string): string =>
  pathIn(plugin.environment, `/plugins/${plugin.id}/${name}`);

/** A web half's page, or its children if there is no such page. */
export function Page(props: ParentProps<{ pluginId: string; name: string }>): JSX.Element {
  const environment = useEnvironment();
  const close = useClosePage();
  const half = createMemo(() => halvesIn(environment).find(({ plugin }) => plugin.id === props.pluginId));
  const title = (): string | undefined => half()?.offer.pages.find(({ name }) => name === props.name)?.title;
  const isThere = createMemo(() => title() !== undefined);
  return (
    <Show when={isThere() && { half: half(), name: props.name }} keyed fallback={props.children}>
      {({ half: shown, name }) => (
        <>
          <TitleBar
            title={title() ?? ""}
            context={<EnvironmentPicker path={`/plugins/${props.pluginId}/${name}`} />}
          >
            <IconButton icon={X} label={`Close ${title()}`} onClick={close} />
          </TitleBar>
          {shown && <shown.Slot surface={{ kind: "page", name }} />}
        </>
      )}
    </Show>
  );
}
