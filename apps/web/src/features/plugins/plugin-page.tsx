import { useParams } from "@solidjs/router";
import { type JSX, Show } from "solid-js";
import { influence } from "../../workbench/parts.tsx";
import { MainPane } from "./planeai/page.tsx";

/** A plugin's page, of either format. */
export default function PluginPage(): JSX.Element {
  const params = useParams<{ pluginId: string; contributionId: string }>();
  return (
    <Show when={influence()} keyed fallback={<MainPane />}>
      {({ Page }) => (
        <Page pluginId={params.pluginId} name={params.contributionId}>
          <MainPane />
        </Page>
      )}
    </Show>
  );
}
