import type { DiscoveredRepository } from "@trestle/protocol/plugin";
import { messageOf } from "@trestle/protocol/refusal";
import Compass from "lucide-solid/icons/compass";
import ExternalLink from "lucide-solid/icons/external-link";
import Star from "lucide-solid/icons/star";
import TriangleAlert from "lucide-solid/icons/triangle-exclamation-point";
import { createSignal, For, type JSX, Match, Switch } from "solid-js";
import { useEnvironment } from "../../../client/context.ts";
import { Button } from "../../../ui/button.tsx";
import { Dialog } from "../../../ui/dialog.tsx";
import { EmptyState, Loading } from "../../../ui/states.tsx";

export default function DiscoverDialog(): JSX.Element {
  const { api } = useEnvironment();
  const [found, setFound] = createSignal<DiscoveredRepository[]>();
  const [problem, setProblem] = createSignal<string>();
  const search = (): void => {
    setProblem();
    api.plugins.discover.query().then(setFound, (error: unknown) => setProblem(messageOf(error)));
  };
  search();

  return (
    <Dialog title="Discover plugins" class="max-w-xl">
      <p class="mx-4 my-2 flex gap-2 rounded-lg bg-warning/10 px-3 py-2 text-warning-foreground">
        <TriangleAlert class="mt-0.75" />
        These are unverified links to GitHub repositories with the topic “planeai”. Anyone can add that topic.
        Read the source before you add a plugin.
      </p>
      <Switch fallback={<Loading label="Searching GitHub…" />}>
        <Match when={problem()}>
          <EmptyState icon={Compass} title="GitHub could not be searched" description={problem()}>
            <Button onClick={search}>Try again</Button>
          </EmptyState>
        </Match>
        <Match when={found()?.length === 0}>
          <EmptyState
            icon={Compass}
            title="Nothing found"
            description="No public repository has that topic."
          />
        </Match>
        <Match when={found()}>
          <ul aria-label="Repositories" class="min-h-0 overflow-y-auto px-2 pb-2">
            <For each={found()}>{(repository) => <Repository {...repository} />}</For>
          </ul>
        </Match>
      </Switch>
    </Dialog>
  );
}

function Repository(props: DiscoveredRepository): JSX.Element {
  return (
    <li>
      <a
        href={props.url}
        target="_blank"
        rel="noopener noreferrer"
        class="block rounded-md px-2 py-2 -outline-offset-2 hover:bg-accent"
      >
        <span class="flex items-center gap-1.5">
          <span class="truncate font-medium">{props.name}</span>
          <ExternalLink class="text-muted-foreground" />
          <span class="ml-auto flex items-center gap-1 pl-2 text-muted-foreground text-xs tabular-nums">
            <Star />
            {props.stars.toLocaleString()}
            <span class="sr-only">stars</span>
          </span>
        </span>
        <span class="wrap-anywhere line-clamp-2 text-muted-foreground">{props.description}</span>
      </a>
    </li>
  );
}
