import type { AccessOverview } from "@trestle/protocol/access";
import { messageOf } from "@trestle/protocol/refusal";
import Bot from "lucide-solid/icons/bot";
import Share from "lucide-solid/icons/share-2";
import Smartphone from "lucide-solid/icons/smartphone";
import { createSignal, For, type JSX, onCleanup, Show } from "solid-js";
import { createStore, reconcile } from "solid-js/store";
import { useEnvironment } from "../../client/context.ts";
import { Pending } from "../../client/query.tsx";
import { Button } from "../../ui/button.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { RowList, SectionLayout } from "../../workbench/section-layout.tsx";
import { isUnencrypted } from "./addresses.ts";
import { makeLink } from "./links.ts";
import { Caution } from "./parts.tsx";
import { LinkRow, SessionRow } from "./rows.tsx";

const DEVICE_LINK_MS = 15 * 60_000;

export default function AccessSection(): JSX.Element {
  const environment = useEnvironment();
  const [state, setState] = createStore<{ overview?: AccessOverview }>({});
  const [problem, setProblem] = createSignal<string>();
  const watching = environment.api.access.watch.subscribe(undefined, {
    onData: (overview) => setState("overview", reconcile(overview)),
    onError: (error) => setProblem(messageOf(error)),
  });
  onCleanup(watching.unsubscribe);

  const pairDevice = (): void =>
    openDialog(() => import("../../ui/confirm-dialog.tsx"), {
      title: "Pair a device",
      text: `Whoever opens this link becomes an owner of ${environment.name()}, and can run programs there as you. It is for your own phone or computer.`,
      submitLabel: "Make link",
      onConfirm: () => makeLink(environment, { role: "owner", expiresInMs: DEVICE_LINK_MS }),
    });
  return (
    <SectionLayout
      title="Access"
      description="Who can get in, and who is here now. Revoking takes effect at once."
    >
      <div class="flex flex-wrap gap-2">
        <Button onClick={pairDevice}>
          <Smartphone />
          Pair a device
        </Button>
        <Button onClick={() => openDialog(() => import("./share-dialog.tsx"), {})}>
          <Share />
          Share with a guest
        </Button>
        <Button onClick={() => openDialog(() => import("./agent-token-dialog.tsx"), {})}>
          <Bot />
          Connect an agent
        </Button>
      </div>
      <Show when={isUnencrypted(environment.url)}>
        <Caution>
          This browser reaches {environment.name()} over plain HTTP. Unless the network is encrypted, as a VPN
          is, others on it can read your token.
        </Caution>
      </Show>
      <Show
        when={!environment.isAway() && state.overview}
        fallback={<Pending what="the sessions" problem={problem()} />}
      >
        {(overview) => (
          <>
            <h3 class="-mb-2 font-medium">Sessions</h3>
            <RowList label="Sessions">
              <For each={overview().sessions.toSorted((a, b) => Number(b.connected) - Number(a.connected))}>
                {(session) => <SessionRow session={session} />}
              </For>
            </RowList>
            <Show when={overview().links.length > 0}>
              <h3 class="-mb-2 font-medium">Unused links</h3>
              <RowList label="Unused links">
                <For each={overview().links}>{(link) => <LinkRow link={link} />}</For>
              </RowList>
            </Show>
          </>
        )}
      </Show>
    </SectionLayout>
  );
}
