import type { Terminal } from "@trestle/protocol/terminal";
import SquareTerminal from "lucide-solid/icons/square-terminal";
import WifiOff from "lucide-solid/icons/wifi-off";
import { createSignal, type JSX, Match, onMount, Show, Switch } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { providerLabel } from "../../client/environment.ts";
import { Button } from "../../ui/button.tsx";
import { isTouch } from "../../ui/media.ts";
import { EmptyState, Loading } from "../../ui/states.tsx";
import { attempt } from "../../ui/toasts.tsx";
import { registerCommands } from "../../workbench/command-registry.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { useIsAddressed } from "../../workbench/thread-scope.ts";
import { Queue } from "../composer/queue.tsx";
import { AgentBar } from "../threads/agent-bar.tsx";
import { LatestNotice } from "../threads/latest-notice.tsx";
import { Timeline } from "../timeline/timeline.tsx";
import { EndedBar } from "./ended-bar.tsx";
import { FindButton } from "./find-bar.tsx";
import { TerminalView } from "./terminal-view.tsx";

/** What an open thread shows when its agent runs in a terminal. */
export default function AgentView(): JSX.Element {
  const environment = useEnvironment();
  const { api, isOwner, state } = environment;
  const { thread, detail, terminals } = useThread();
  const label = (): string => providerLabel(environment, thread.provider);
  const start = (): Promise<boolean> =>
    attempt("Could not start the agent", () => api.conversation.retry.mutate({ threadId: thread.id }));
  return (
    <Switch
      fallback={<Loading label={terminals.known() ? `Starting ${label()}…` : "Loading the terminal…"} />}
    >
      <Match when={thread.attention === "error" && thread.status === "active"}>
        <Timeline />
        <Show when={isOwner}>
          <Queue />
        </Show>
      </Match>
      <Match when={terminals.all.find(({ purpose }) => purpose === "agent")} keyed>
        {(terminal) => <AgentTerminal terminal={terminal} />}
      </Match>
      <Match when={state() === "offline"}>
        <EmptyState icon={WifiOff} title="Offline" description="The terminal shows once Trestle is back." />
      </Match>
      <Match when={terminals.known() && detail.agent === "stopped" && thread.activity === "idle"}>
        <EmptyState icon={SquareTerminal} title={`${label()} is not running`}>
          <Show when={isOwner}>
            <Button onClick={start}>Start the agent</Button>
          </Show>
        </EmptyState>
      </Match>
    </Switch>
  );
}

function AgentTerminal(props: { terminal: Terminal }): JSX.Element {
  const { api, isOwner } = useEnvironment();
  const { thread, terminals } = useThread();
  const { terminal } = props;
  const threadId = thread.id;
  const [finding, setFinding] = createSignal(false);
  const focus = (): void => terminals.reveal(terminal, { focus: true });
  // The terminal stands in for the composer. On a phone, focus would cover it with the keyboard.
  registerCommands(() => [{ id: "composer.focus", title: "Focus the agent's terminal", run: focus }]);
  const isAddressed = useIsAddressed();
  onMount(() => isOwner && isAddressed() && !isTouch() && focus());

  const start = (how: "restart" | "startAfresh"): Promise<boolean> =>
    attempt("Could not start the agent", async () => {
      await api.terminals[how].mutate({ threadId, id: terminal.id });
      focus();
    });

  return (
    <section aria-label="Agent" class="flex min-h-0 flex-1 flex-col bg-(--terminal-background) pt-2">
      <TerminalView terminal={terminal} finding={finding()} onFinding={setFinding} />
      <LatestNotice onlyAdvisories />
      <Show when={isOwner}>
        <Queue />
      </Show>
      <EndedBar terminal={terminal}>
        <Button size="sm" variant="default" onClick={() => start("restart")}>
          Resume
        </Button>
        <Button
          size="sm"
          consequential
          title="Start it with a new conversation"
          onClick={() => start("startAfresh")}
        >
          Start afresh
        </Button>
      </EndedBar>
      <AgentBar label={terminal.label} running={terminal.state === "running"}>
        <FindButton onClick={() => setFinding(!finding())} />
      </AgentBar>
    </section>
  );
}
