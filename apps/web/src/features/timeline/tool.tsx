import type { Answer } from "@trestle/protocol/answer";
import type { Approval, ApprovalOption, ToolCall, ToolKind } from "@trestle/protocol/transcript";
import { withoutColour } from "@trestle/protocol/transcript-text";
import Bot from "lucide-solid/icons/bot";
import Brain from "lucide-solid/icons/brain";
import FileInput from "lucide-solid/icons/file-input";
import FilePen from "lucide-solid/icons/file-pen";
import FileText from "lucide-solid/icons/file-text";
import Globe from "lucide-solid/icons/globe";
import Search from "lucide-solid/icons/search";
import SquareTerminal from "lucide-solid/icons/square-terminal";
import Trash from "lucide-solid/icons/trash";
import Wrench from "lucide-solid/icons/wrench";
import { For, Index, type JSX, lazy, type ParentProps, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import { useEnvironment } from "../../client/context.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button, type Icon } from "../../ui/button.tsx";
import { DiffStat } from "../../ui/diff-stat.tsx";
import { count } from "../../ui/format.ts";
import { ScrollBox } from "../../ui/scroll-box.tsx";
import { Spinner } from "../../ui/states.tsx";
import { attempt } from "../../ui/toasts.tsx";
import { withShortcut } from "../../workbench/keybindings.ts";
import { influence } from "../../workbench/parts.tsx";
import { useThread } from "../../workbench/thread-context.ts";
import { FileLink, withFileLinks } from "../files/open-file.tsx";
import { DiffView } from "./diff-view.tsx";
import { Disclosure } from "./disclosure.tsx";
import { LongText } from "./long-text.tsx";
import { Output } from "./output.tsx";
import { RequestCard } from "./request-card.tsx";

const Picture = lazy(() => import("./picture.tsx"));

const ICONS: Record<ToolKind, Icon> = {
  read: FileText,
  edit: FilePen,
  delete: Trash,
  move: FileInput,
  search: Search,
  execute: SquareTerminal,
  think: Brain,
  fetch: Globe,
  subagent: Bot,
  other: Wrench,
};

const LINE_CHARACTERS = 300;
const TITLE_CHARACTERS = 5000;
const FOLDED_CHARACTERS = 100_000;

const OPTION_ORDER: ApprovalOption["kind"][] = ["allow_once", "reject_once", "allow_always", "reject_always"];

/** Its children are a subagent's work, which has `steps` items. */
interface ToolProps extends ParentProps {
  steps?: number;
  call: ToolCall;
  approval: Approval | null;
}

export default function ToolItem(props: ToolProps): JSX.Element {
  const { thread } = useThread();
  // Until then, a plugin may answer it.
  const isAsked = (): boolean => props.approval?.state === "pending" && thread.activity !== "busy";
  return (
    // Keyed, so that a second request about one call gets a card of its own.
    <Show when={isAsked() && (props.approval?.requestId ?? true)} keyed fallback={<ToolRow {...props} />}>
      {(_) => <ApprovalCard {...props} />}
    </Show>
  );
}

function ToolRow(props: ToolProps): JSX.Element {
  const rejected = (): boolean => props.approval?.state === "rejected";
  const running = (): boolean =>
    !rejected() && (props.call.status === "running" || props.call.status === "pending");
  const outcome = (): JSX.Element => {
    if (rejected()) return <Badge>Rejected</Badge>;
    if (props.call.status === "failed") return <Badge variant="error">Failed</Badge>;
    if (props.call.status === "cancelled") return <Badge>Cancelled</Badge>;
    if (props.call.background && running()) return <Badge>In the background</Badge>;
    return <DiffStat diffs={props.call.diffs} />;
  };
  const aside = (): string | undefined => {
    const { command, title } = props.call;
    if (props.steps) return count(props.steps, "step");
    return command && !title.includes(command) ? command.slice(0, LINE_CHARACTERS) : undefined;
  };
  return (
    <>
      <Disclosure
        icon={<Dynamic component={running() ? Spinner : ICONS[props.call.kind]} />}
        summary={props.call.title.slice(0, LINE_CHARACTERS)}
        aside={aside()}
        end={outcome()}
        preview={running() ? lastLines(props.call.output) : undefined}
        bare={
          !(
            props.steps ||
            props.call.command ||
            props.call.input ||
            props.call.output ||
            props.call.diffs.length ||
            props.call.paths.length ||
            props.call.title.length > 60
          )
        }
      >
        <div
          class="divide-y overflow-hidden rounded-lg border"
          hidden={Boolean(props.steps) && !props.call.input}
        >
          <CallParts call={props.call} />
        </div>
        <Show when={props.steps}>
          <div class="mt-1 ml-1.5 border-l pl-4">{props.children}</div>
        </Show>
      </Disclosure>
      <Show when={props.approval?.by}>
        {(by) => (
          <p class="wrap-anywhere -mt-1 pb-1 pl-5.5 text-muted-foreground text-xs">
            {rejected() ? "Rejected" : "Approved"} by {by().name}
            {by().reason && `: ${by().reason}`}
          </p>
        )}
      </Show>
      <Redrawn call={props.call} />
      <For each={props.call.images}>{(image) => <Picture image={image} />}</For>
    </>
  );
}

/** Below the app's own row, which a plugin can therefore never hide, and only for a call that has ended. */
function Redrawn(props: { call: ToolCall }): JSX.Element {
  const environment = useEnvironment();
  const { thread } = useThread();
  const hasEnded = (): boolean => props.call.status === "completed" || props.call.status === "failed";
  const data = (): Record<string, string | null> => {
    const { title, status, input, output } = props.call;
    return {
      threadId: thread.id,
      title,
      status,
      input,
      output: withoutColour(output.slice(0, FOLDED_CHARACTERS)),
    };
  };
  return (
    <Dynamic
      component={hasEnded() ? influence()?.redrawing(environment, "tool", props.call.title) : undefined}
      data={data()}
    />
  );
}

const lastLines = (output: string): string =>
  withoutColour(output.slice(-2000)).trimEnd().split("\n").slice(-5).join("\n");

function ApprovalCard(props: ToolProps): JSX.Element {
  const { api, isOwner, plugins } = useEnvironment();
  const { thread } = useThread();
  const options = (props.approval?.options ?? []).toSorted(
    (a, b) => OPTION_ORDER.indexOf(a.kind) - OPTION_ORDER.indexOf(b.kind),
  );
  const answer = (choice: Answer["choice"]): Promise<boolean> =>
    attempt("Could not answer", () =>
      api.conversation.answer.mutate({
        threadId: thread.id,
        requestId: props.approval?.requestId,
        choice,
      }),
    );
  const alwaysAllow = (pluginId: string): Promise<boolean> =>
    attempt("Could not answer", () =>
      api.conversation.alwaysAllow.mutate({
        threadId: thread.id,
        requestId: props.approval?.requestId ?? "",
        pluginId,
      }),
    );
  return (
    <RequestCard
      label="Approval needed"
      title={props.call.title.slice(0, TITLE_CHARACTERS)}
      need="Needs approval"
    >
      <CallParts call={props.call} unabridged />
      <Show when={isOwner}>
        <footer class="flex flex-wrap gap-2 p-2">
          <For each={options}>
            {(option, index) => (
              <Button
                consequential
                variant={buttonVariant(option, index())}
                class="max-w-full"
                title={
                  index() === 0 && option.kind === "allow_once"
                    ? withShortcut(option.label, "approval.approve")
                    : option.label
                }
                onClick={() => answer({ optionId: option.id })}
              >
                <span class="truncate">{option.label}</span>
              </Button>
            )}
          </For>
          <Show when={!options.some(({ kind }) => kind === "reject_once")}>
            <Button consequential onClick={() => answer("reject")}>
              Reject
            </Button>
          </Show>
          <For
            each={props.approval?.offers?.filter(
              ({ pluginId }) => plugins.find(pluginId)?.state === "running",
            )}
          >
            {({ pluginId, name, what }) => (
              <Button
                consequential
                variant="ghost-muted"
                class="h-auto! min-h-7 max-w-full py-0.5 text-left"
                onClick={() => alwaysAllow(pluginId)}
              >
                <span class="wrap-anywhere whitespace-normal">
                  Always allow {what} ({name})
                </span>
              </Button>
            )}
          </For>
        </footer>
      </Show>
    </RequestCard>
  );
}

function buttonVariant({ kind }: ApprovalOption, index: number): "default" | "outline" | "ghost-muted" {
  if (kind.endsWith("always")) return "ghost-muted";
  return kind === "allow_once" && index === 0 ? "default" : "outline";
}

function Plain(props: { text: string }): JSX.Element {
  return (
    <LongText text={props.text} foldedAt={FOLDED_CHARACTERS}>
      {(start) => <>{withFileLinks(start())}</>}
    </LongText>
  );
}

/** `unabridged` puts no part of a command behind a scroll bar, where it could be approved unseen. */
function CallParts(props: { call: ToolCall; unabridged?: boolean }): JSX.Element {
  const text =
    "wrap-anywhere overflow-y-auto whitespace-pre-wrap bg-code px-3 py-2 font-mono text-xs leading-5";
  const saysLittle = (): boolean => !props.call.command && !props.call.input && props.call.diffs.length === 0;
  return (
    <>
      <Show when={props.call.command}>
        <ScrollBox
          as="pre"
          class={`${text} text-code-foreground before:text-muted-foreground before:content-['$_']`}
          classList={{ "max-h-60": !props.unabridged }}
        >
          <Plain text={props.call.command ?? ""} />
        </ScrollBox>
      </Show>
      <Show when={props.call.diffs.length === 0 && props.call.input}>
        <ScrollBox as="pre" class={`${text} max-h-60 text-muted-foreground`}>
          <Plain text={props.call.input ?? ""} />
        </ScrollBox>
      </Show>
      <Show when={props.call.diffs.length === 0 && props.call.paths.length > 0}>
        <div class={`${text} flex max-h-60 flex-col items-start text-muted-foreground`}>
          <For each={props.call.paths}>{(path) => <FileLink path={path}>{path}</FileLink>}</For>
        </div>
      </Show>
      <Show when={saysLittle() && props.call.paths.length === 0 && !props.unabridged}>
        <pre class={`${text} text-muted-foreground`}>
          <Plain text={props.call.title} />
        </pre>
      </Show>
      <Index each={props.call.diffs}>{(diff) => <DiffView diff={diff()} />}</Index>
      <Show when={props.call.output}>
        <Output
          text={props.call.output}
          isCommand={props.call.kind === "execute" || props.call.command !== null}
          class={`${text} max-h-80 text-code-foreground`}
        />
      </Show>
    </>
  );
}
