import type { ProviderInfo } from "@trestle/protocol/provider";
import Download from "lucide-solid/icons/download";
import Plus from "lucide-solid/icons/plus";
import RefreshCw from "lucide-solid/icons/refresh-cw";
import Star from "lucide-solid/icons/star";
import Trash from "lucide-solid/icons/trash";
import { createSignal, For, Index, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { CommandLine } from "../../ui/copy.tsx";
import { Menu, type MenuAction } from "../../ui/menu.tsx";
import { Loading, Spinner } from "../../ui/states.tsx";
import { attempt } from "../../ui/toasts.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { Row, RowList, SectionLayout } from "../../workbench/section-layout.tsx";
import { McpServerList } from "./mcp-servers.tsx";

export default function ProvidersSection(): JSX.Element {
  const { api, providers } = useEnvironment();
  const [checking, setChecking] = createSignal(false);
  const checkAgain = async (): Promise<void> => {
    setChecking(true);
    await attempt("Could not check for agents", () => api.providers.refresh.mutate());
    setChecking(false);
  };
  const foundFirst = (): ProviderInfo[] | undefined =>
    providers()?.toSorted((a, b) => Number(b.available) - Number(a.available));
  return (
    <SectionLayout
      title="Providers"
      description="The agents that threads can run. Each uses its own account and sign-in."
      actions={
        <>
          <Button onClick={checkAgain}>
            {checking() ? <Spinner /> : <RefreshCw />}
            Check again
          </Button>
          <Button onClick={() => openDialog(() => import("./registry-dialog.tsx"), {})}>
            <Download />
            Registry
          </Button>
          <Button onClick={() => openDialog(() => import("./add-provider-dialog.tsx"), {})}>
            <Plus />
            Add agent
          </Button>
        </>
      }
    >
      <Show when={providers()} fallback={<Loading label="Looking for agents…" />}>
        <RowList label="Providers">
          <Index each={foundFirst()}>{(provider) => <ProviderRow provider={provider()} />}</Index>
        </RowList>
        <PlacesSearched />
        <McpServerList />
      </Show>
    </SectionLayout>
  );
}

function ProviderRow(props: { provider: ProviderInfo }): JSX.Element {
  const { api } = useEnvironment();
  const install = (): void =>
    openDialog(() => import("./install-dialog.tsx"), { source: { preset: props.provider.key } });
  const actions = (): MenuAction[] => {
    const { provider } = props;
    const { key, custom, isDefault } = provider;
    const makeDefault = (): unknown =>
      attempt("Could not set the default", () => api.providers.setDefault.mutate({ key }));
    const remove = (): void => openDialog(() => import("./remove-provider-dialog.tsx"), { provider });
    return [
      ...(isDefault ? [] : [{ label: "Make default", icon: Star, run: makeDefault }]),
      ...(provider.installable && provider.available
        ? [{ label: "Install the newest…", icon: Download, run: install }]
        : []),
      ...(custom ? [{ label: "Remove…", icon: Trash, destructive: true, run: remove }] : []),
    ];
  };
  const state = (): JSX.Element => {
    if (!props.provider.available) return <Badge>Not installed</Badge>;
    return props.provider.signedOut ? (
      <Badge variant="warning">Signed out</Badge>
    ) : (
      <Badge variant="success">Found</Badge>
    );
  };
  return (
    <Row
      title={props.provider.label}
      badges={
        <>
          {state()}
          <Show when={props.provider.kind === "terminal"}>
            <Badge>Terminal</Badge>
          </Show>
          <Show when={props.provider.kind === "plugin"}>
            <Badge>Plugin</Badge>
          </Show>
          <Show when={props.provider.isDefault}>
            <Badge variant="info">Default</Badge>
          </Show>
        </>
      }
      subtitle={
        <span class="font-mono">
          {[
            props.provider.foundAt ?? props.provider.commandLine[0] ?? props.provider.key,
            ...props.provider.commandLine.slice(1),
          ].join(" ")}
        </span>
      }
      actions={
        <>
          <Show when={props.provider.installable && !props.provider.available}>
            <Button aria-label={`Install ${props.provider.label}…`} onClick={install}>
              Install…
            </Button>
          </Show>
          <Show when={actions().length > 0}>
            <Menu label={`Actions for ${props.provider.label}`} actions={actions()} />
          </Show>
        </>
      }
    >
      <Advice
        label="Install"
        command={props.provider.available || props.provider.installable ? null : props.provider.install}
      />
      <Advice
        label="Sign in"
        command={
          props.provider.available && (props.provider.signedOut || !props.provider.offer)
            ? props.provider.signIn
            : null
        }
      />
    </Row>
  );
}

function Advice(props: { label: string; command: string | null }): JSX.Element {
  return (
    <Show when={props.command}>
      {(command) => (
        <div class="grid grid-cols-[3rem_1fr] items-center gap-2">
          <span class="text-muted-foreground text-xs">{props.label}</span>
          <CommandLine command={command()} />
        </div>
      )}
    </Show>
  );
}

function PlacesSearched(): JSX.Element {
  const { api } = useEnvironment();
  const [places, setPlaces] = createSignal<{ path: string; config: string }>();
  const load = (): unknown =>
    attempt("Could not list the folders", async () => setPlaces(await api.providers.searched.query()));
  return (
    <details class="text-muted-foreground" onToggle={load}>
      <summary class="w-fit cursor-default rounded-sm">Where Trestle looks for agents</summary>
      <ul class="wrap-anywhere my-2 font-mono text-xs leading-5">
        <For each={places()?.path.split(":")}>{(folder) => <li>{folder}</li>}</For>
      </ul>
      <p class="wrap-anywhere">
        To add a folder, list it under <code class="text-xs">extra_path_dirs</code> in{" "}
        <code class="text-xs">{places()?.config}</code>, then check again.
      </p>
    </details>
  );
}
