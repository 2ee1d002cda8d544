import { A } from "@solidjs/router";
import type { Plugin } from "@trestle/protocol/plugin";
import { splitProviderKey } from "@trestle/protocol/plugin-agent";
import type { Terminal } from "@trestle/protocol/terminal";
import CircleAlert from "lucide-solid/icons/circle-exclamation-point";
import Puzzle from "lucide-solid/icons/puzzle";
import { createEffect, createMemo, type JSX, Match, on, Show, Switch, untrack } from "solid-js";
import { Queue } from "../../../composer/queue.tsx";
import { useEnvironment } from "../../../environments/context.ts";
import { AgentBar } from "../../../threads/agent-bar.tsx";
import { LatestNotice } from "../../../threads/latest-notice.tsx";
import { useThread } from "../../../threads/thread-context.ts";
import { Button } from "../../../ui/button.tsx";
import { EmptyState, Loading } from "../../../ui/states.tsx";
import { attempt } from "../../../ui/toasts.tsx";
import { IS_SAFE_MODE } from "../../safe-mode.ts";
import { Contribution } from "../contribution.tsx";
import { type Offer, offers } from "../offers.ts";
import { createKeyboard } from "./keyboard.ts";
import { createAgentLink } from "./link.ts";

/** What an active thread shows its owner when a plugin runs its agent. */
export default function AgentPane(): JSX.Element {
  const environment = useEnvironment();
  const { thread } = useThread();
  const { pluginId = "", providerId } = splitProviderKey(thread.provider) ?? {};
  const offer = (): Offer | undefined =>
    offers().find(
      ({ plugin, provider }) =>
        plugin.environment === environment && plugin.id === pluginId && provider?.id === providerId,
    );
  return (
    <section aria-label="Agent" class="flex min-h-0 flex-1 flex-col">
      <Show when={offer()} keyed fallback={<Absent pluginId={pluginId} providerId={providerId} />}>
        {(found) => <Agent offer={found} />}
      </Show>
    </section>
  );
}

function Agent(props: { offer: Offer }): JSX.Element {
  const { offer } = props;
  const { state } = useEnvironment();
  const { thread, detail, terminals } = useThread();
  const handoff = createMemo((): Terminal | undefined =>
    terminals.all.find(({ purpose, state }) => purpose === "handoff" && state === "running"),
  );
  const keyboard = createKeyboard(handoff);
  const link = createAgentLink(thread.id, keyboard.passToTerminal);
  // Another tab, a message or the connection's return may have put right what kept it from opening.
  const outlook = createMemo(
    () => state() === "online" && (detail.agent === "running" ? "running" : "online"),
  );
  createEffect(
    on(
      outlook,
      (now, before) => (now === "running" || (now && !before)) && untrack(link.problem) && link.open(),
    ),
  );
  const takeBack = (): Promise<boolean> =>
    attempt("Could not close the terminal", async () => {
      const refusal = await link.ask("handBack");
      if (refusal) throw new Error(refusal.message);
    });

  return (
    <>
      <Switch fallback={<Loading label={`Starting ${offer.label}…`} />}>
        <Match when={state() === "online" && link.problem()}>
          <EmptyState
            icon={CircleAlert}
            title={`${offer.label} could not start`}
            description={link.problem()}
          >
            <Button onClick={link.open}>Try again</Button>
          </EmptyState>
        </Match>
        <Match when={link.openings()} keyed>
          {(_) => (
            <Contribution
              offer={offer}
              thread={thread}
              agent={{ ...link, ...keyboard }}
              class="min-h-0 flex-1"
            />
          )}
        </Match>
      </Switch>
      <Show when={!link.problem()}>
        <LatestNotice />
      </Show>
      <Queue />
      <AgentBar label={offer.label} state={handoff() && "In a terminal"} running={detail.agent === "running"}>
        <Show when={handoff()}>
          <Button size="sm" variant="ghost-muted" onClick={takeBack}>
            Close terminal
          </Button>
        </Show>
      </AgentBar>
    </>
  );
}

function Absent(props: { pluginId: string; providerId: string | undefined }): JSX.Element {
  const { plugins } = useEnvironment();
  const row = (): Plugin | undefined => plugins.find(props.pluginId);
  const declares = (): boolean =>
    row()?.ui?.planeai?.providers.some(({ id }) => id === props.providerId) ?? false;
  const mayStillCome = (): boolean =>
    !IS_SAFE_MODE && (!plugins.fresh() || row()?.state === "starting" || declares());
  const reason = (): string => {
    const plugin = row();
    if (IS_SAFE_MODE) return "Plugins are off in safe mode.";
    if (!plugin) return `Its agent comes from the plugin "${props.pluginId}", which is not installed.`;
    if (plugin.state === "running") return `${plugin.name} no longer has the provider "${props.providerId}".`;
    return plugin.error ?? `Turn on ${plugin.name} to carry on.`;
  };
  return (
    <Show when={!mayStillCome()} fallback={<Loading label="Loading the plugin…" />}>
      <EmptyState icon={Puzzle} title="This thread's plugin is not running" description={reason()}>
        <A href="/settings/plugins" class="button" data-variant="outline" data-size="default">
          Show plugins
        </A>
      </EmptyState>
    </Show>
  );
}
