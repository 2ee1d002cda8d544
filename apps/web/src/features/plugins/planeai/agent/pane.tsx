import { splitProviderKey } from "@trestle/protocol/plugin-agent";
import type { Terminal } from "@trestle/protocol/terminal";
import CircleAlert from "lucide-solid/icons/circle-exclamation-point";
import {
  type Accessor,
  createEffect,
  createMemo,
  type JSX,
  Match,
  on,
  Show,
  Switch,
  untrack,
} from "solid-js";
import { useEnvironment } from "../../../../client/context.ts";
import { Button } from "../../../../ui/button.tsx";
import { EmptyState, Loading } from "../../../../ui/states.tsx";
import { attempt } from "../../../../ui/toasts.tsx";
import { registerCommands } from "../../../../workbench/command-registry.ts";
import { useThread } from "../../../../workbench/thread-context.ts";
import { Queue } from "../../../composer/queue.tsx";
import { AgentBar } from "../../../threads/agent-bar.tsx";
import { LatestNotice } from "../../../threads/latest-notice.tsx";
import { createAgentLink } from "../agent-link.ts";
import { Contribution } from "../contribution.tsx";
import { type Offer, offers } from "../offers.ts";
import { Unavailable } from "../unavailable.tsx";
import { createKeyboard, type Keyboard } from "./keyboard.ts";

/** What an active thread shows its owner when a plugin runs its agent. */
export default function AgentPane(): JSX.Element {
  const environment = useEnvironment();
  const { thread, terminals } = useThread();
  const { pluginId = "", providerId } = splitProviderKey(thread.provider) ?? {};
  const offer = (): Offer | undefined =>
    offers().find(
      ({ plugin, provider }) =>
        plugin.environment === environment && plugin.id === pluginId && provider?.id === providerId,
    );
  const handoff = createMemo((): Terminal | undefined =>
    terminals.all.find(({ purpose, state }) => purpose === "handoff" && state === "running"),
  );
  // It outlasts the offer, since a plugin that is reloaded has not been opened anew.
  const keyboard = createKeyboard(handoff);
  return (
    <section aria-label="Agent" class="flex min-h-0 flex-1 flex-col">
      <Show
        when={offer()}
        keyed
        fallback={
          <Unavailable pluginId={pluginId} title="This thread's agent is not available" part="provider" />
        }
      >
        {(found) => <Agent offer={found} handoff={handoff} keyboard={keyboard} />}
      </Show>
    </section>
  );
}

function Agent(props: {
  offer: Offer;
  handoff: Accessor<Terminal | undefined>;
  keyboard: Keyboard;
}): JSX.Element {
  const { offer, handoff, keyboard } = props;
  const { state } = useEnvironment();
  const { thread, detail } = useThread();
  // The frame stands in for the composer.
  registerCommands(() => [{ id: "composer.focus", title: "Focus the agent", run: keyboard.focus }]);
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
