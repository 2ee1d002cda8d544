import { type Chord, parseChord } from "@trestle/protocol/chords";
import {
  AGENT_REQUESTS,
  type PlaneaiAppCalls,
  type PlaneaiFrameCalls,
  type SessionContext,
  type Step,
} from "@trestle/protocol/planeai-frame";
import { messageOf } from "@trestle/protocol/refusal";
import type { Thread } from "@trestle/protocol/thread";
import type { Remote } from "comlink";
import CircleAlert from "lucide-solid/icons/circle-exclamation-point";
import { createEffect, createMemo, createSignal, type JSX, Match, on, Show, Switch } from "solid-js";
import { z } from "zod";
import { Button } from "../../../ui/button.tsx";
import { EmptyState, Loading } from "../../../ui/states.tsx";
import { IS_APPLE } from "../../../workbench/bindings.ts";
import { STEPPED_IN } from "../../../workbench/sidebar-steps.ts";
import { openFrame } from "../frames/frame.ts";
import { checked } from "../frames/link.ts";
import { resumeUi, whyStopped } from "../frames/stopped.ts";
import { reportStart } from "../frames/trial.ts";
import { mayRun } from "../frames/watchdog.ts";
import { addToLog } from "../ui-plugins.ts";
import type { AgentLink } from "./agent-link.ts";
import { useAnswers } from "./answers.ts";
import { createInteraction } from "./interaction.tsx";
import { type Offer, sessionOf } from "./offers.ts";
import { RULES } from "./placements.ts";
import { hearRawMessages, type TooltipLine } from "./raw-messages.ts";

const RESERVED_CHORDS = ["ctrl+tab", "mod+n"].flatMap((text): Chord | [] => parseChord(text, IS_APPLE) ?? []);
/** How long the app listens to a frame that has left the page, for what its disposer sends. */
const LAST_WORDS_MS = 1000;
const REVIVAL_GAP_MS = 2000;
const NO_AGENT = { code: "unsupported", message: "Only a provider's frame has a session." } as const;

export interface Admission {
  /** The user is working elsewhere. */
  uninvited: boolean;
  /** For once the frame has mounted. */
  settle(): void;
}

interface Props {
  offer: Offer;
  thread?: Thread;
  /** Give it the keyboard as soon as it can take it. */
  takesFocus?: boolean;
  /** For a provider's frame. */
  agent?: Pick<AgentLink, "ask" | "deliverTo"> & { admit(frame: HTMLIFrameElement): Admission };
  onTooltip?(lines: TooltipLine[]): void;
  class?: string;
}

/** One contribution at its placement's size, or why it is not there. `offer` does not change. */
export function Contribution(props: Props): JSX.Element {
  const { offer, agent } = props;
  const { plugin } = offer;
  const rules = RULES[offer.placement];
  const [size, setSize] = createSignal({ width: rules.width, height: rules.height });
  const [mounted, setMounted] = createSignal(false);
  const [revivedAt, setRevivedAt] = createSignal(0);
  const [failure, setFailure] = createSignal<string>();
  const problem = (): string | undefined => failure() ?? whyStopped(plugin.key, plugin.ui.revision);
  const retry = (): void => {
    setFailure();
    resumeUi(plugin.key);
  };

  const apiVersion = plugin.ui.planeai?.apiVersion ?? 1;
  const hearsChanges = apiVersion >= (rules.hearsChangesFrom ?? Number.POSITIVE_INFINITY);
  const remountsOnChange = rules.hearsChangesFrom !== undefined && !hearsChanges;
  // A new value here is a new frame.
  const terms = createMemo(
    () => ({
      session: props.thread && sessionOf(props.thread),
      version: remountsOnChange && offer.dataVersion(),
      revivedAt: revivedAt(),
    }),
    undefined,
    { equals: (one, other) => JSON.stringify(one) === JSON.stringify(other) },
  );

  const frame = (session: SessionContext | undefined): JSX.Element => {
    const [link, setLink] = createSignal<{ remote: Remote<PlaneaiFrameCalls> }>();
    const fail = (reason: string): void => {
      addToLog(plugin, "error", `"${offer.label}" could not be shown. ${reason}`);
      setFailure(reason);
    };
    const mount = async (remote: Remote<PlaneaiFrameCalls>): Promise<void> => {
      const { context, ...files } = await offer.load();
      if (props.takesFocus) element.focus();
      const admission = agent?.admit(element);
      agent?.deliverTo((events) => void remote.agentEvents(events));
      setLink({ remote });
      await remote
        .mount({
          ...files,
          context: session ? { ...context, session } : context,
          fitsContent: rules.fitsContent ?? false,
          defersFocus: admission?.uninvited ?? false,
          reservedChords: RESERVED_CHORDS,
          apiVersion,
        })
        .catch((error: unknown) => {
          if (element.isConnected)
            reportStart(plugin, `"${offer.label}" could not be shown. ${messageOf(error)}`);
          throw error;
        });
      reportStart(plugin, null);
      admission?.settle();
      setMounted(true);
    };
    const interaction = createInteraction(offer, (id, choice) => void link()?.remote.toastEnded(id, choice));
    const askAgent = checked([z.enum(AGENT_REQUESTS), z.string()], async (request, text) =>
      agent ? agent.ask(request, text) : NO_AGENT,
    );
    const element: HTMLIFrameElement = openFrame<PlaneaiAppCalls, PlaneaiFrameCalls>({
      plugin,
      title: offer.label,
      answers: { ...useAnswers(offer, () => element), ...interaction.answers, askAgent },
      onReady: (remote) =>
        mount(remote).catch((error: unknown) => element.isConnected && fail(messageOf(error))),
      onFailure(reason) {
        // A frame loads again when its element is moved, as when another plugin redraws the sidebar.
        if (mounted() && Date.now() - revivedAt() > REVIVAL_GAP_MS) setRevivedAt(Date.now());
        else fail(reason);
      },
      farewell: (remote) =>
        Promise.race([remote.unmount(), new Promise((done) => setTimeout(done, LAST_WORDS_MS))]),
    });
    element.className = "block size-full";
    setMounted(false);

    hearRawMessages(plugin, element, (message) => {
      if (message.type === "tooltip") props.onTooltip?.(message.lines);
      else if (message.type === "content-width")
        setSize({ ...size(), width: rules.widthFor?.(message.width) ?? rules.width });
      else if (rules.fitsContent) setSize({ ...size(), height: message.height });
    });
    element.addEventListener(STEPPED_IN, (event) =>
      link()?.remote.enterRows((event as CustomEvent<Step>).detail),
    );
    if (hearsChanges)
      createEffect(on(offer.dataVersion, () => link()?.remote.dataChanged(), { defer: true }));
    createEffect(on(offer.tasksVersion, () => link()?.remote.tasksChanged(), { defer: true }));
    return [element, interaction.projectForm];
  };

  const pixels = (length: number | undefined): string | undefined =>
    length === undefined ? undefined : `${length}px`;
  return (
    <div
      data-placement={offer.placement}
      class={`relative flex flex-col ${props.class ?? ""}`}
      style={{ width: pixels(size().width), height: problem() ? undefined : pixels(size().height) }}
    >
      <Show
        when={problem()}
        fallback={
          <Show when={mayRun(plugin) && terms()} keyed>
            {({ session }) => frame(session)}
          </Show>
        }
      >
        {(reason) => <Problem offer={offer} reason={reason()} onRetry={retry} />}
      </Show>
      <Show when={rules.room === "page" && !mounted() && !problem()}>
        <div class="pointer-events-none absolute inset-0 flex">
          <Loading label={`Loading ${offer.label}…`} />
        </div>
      </Show>
    </div>
  );
}

function Problem(props: { offer: Offer; reason: string; onRetry(): void }): JSX.Element {
  const { label, placement } = props.offer;
  const title = `${label} could not be shown`;
  return (
    <Switch>
      <Match when={RULES[placement].room === "page"}>
        <EmptyState icon={CircleAlert} title={title} description={props.reason}>
          <Button onClick={props.onRetry}>Retry</Button>
        </EmptyState>
      </Match>
      <Match when={RULES[placement].room === "line"}>
        <Button
          variant="ghost-muted"
          class="max-w-full justify-start px-2"
          title={`${title}. ${props.reason}`}
          onClick={props.onRetry}
        >
          <CircleAlert class="text-destructive" />
          <span class="truncate">Retry {label}</span>
        </Button>
      </Match>
    </Switch>
  );
}
