import type { AgentOffer, ChoiceList, ProviderKind } from "@trestle/protocol/provider";
import type { Thread, ThreadSettings } from "@trestle/protocol/thread";
import type { Turn } from "@trestle/protocol/turn";
import ArrowUp from "lucide-solid/icons/arrow-up";
import CornerDownRight from "lucide-solid/icons/corner-down-right";
import Gauge from "lucide-solid/icons/gauge";
import ListChecks from "lucide-solid/icons/list-checks";
import Paperclip from "lucide-solid/icons/paperclip";
import SlidersHorizontal from "lucide-solid/icons/sliders-horizontal";
import Square from "lucide-solid/icons/square";
import { type JSX, Show } from "solid-js";
import { Button, type Icon, IconButton } from "../../ui/button.tsx";
import { Picker } from "../../ui/picker.tsx";
import { Spinner } from "../../ui/states.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { withShortcut } from "../../workbench/keybindings.ts";
import { modesFor } from "../../workbench/modes.ts";
import { Part } from "../../workbench/parts.tsx";
import type { Draft } from "./draft.ts";

export type ComposerSettings = Pick<Thread, "mode" | "plan" | "model" | "effort" | "options">;

export interface ControlsProps {
  draft: Draft;
  kind?: ProviderKind;
  offer: AgentOffer | null;
  settings: ComposerSettings;
  onSettings(change: ThreadSettings): void;
  sendLabel: string;
  /** A send is under way, and another must wait. */
  sending?: boolean;
  onSend(): void;
  /** Given while there is a turn to steer. */
  onSteer?(): void;
  /** The turn that can be stopped, if there is one. */
  turn?: Turn | null;
  onStop?(turn: number): void;
}

/** The composer's control row, from pieces that each stand alone. */
export function ComposerControls(props: ControlsProps): JSX.Element {
  const attach = (): JSX.Element => <AttachControl {...props} />;
  const model = (): JSX.Element => (
    <ChoiceControl
      label="Model"
      list={props.offer?.models}
      value={props.settings.model}
      onChange={(id) => props.onSettings({ model: id })}
    />
  );
  const effort = (): JSX.Element => (
    <>
      <ChoiceControl
        label="Effort"
        icon={Gauge}
        list={props.offer?.efforts}
        value={props.settings.effort}
        onChange={(id) => props.onSettings({ effort: id })}
      />
      <Show when={props.offer?.options.length}>
        <IconButton
          icon={SlidersHorizontal}
          label="Agent options"
          onClick={() => openDialog(() => import("./options-dialog.tsx"), { controls: props })}
        />
      </Show>
    </>
  );
  const access = (): JSX.Element => <AccessControl {...props} />;
  const actions = (): JSX.Element => <ActionsControl {...props} />;
  const controls = (): JSX.Element => (
    <div class="flex min-w-0 items-center gap-0.5 @max-2xs:order-first @max-2xs:w-full">
      {[model(), effort(), access()]}
    </div>
  );
  const original = (): JSX.Element => (
    <div class="flex min-w-0 flex-1 items-center gap-0.5 @max-2xs:flex-wrap">
      {attach()}
      {controls()}
      <span class="flex-1" />
      {actions()}
    </div>
  );
  return (
    <div class="flex items-center justify-end gap-0.5 p-1.5 group-data-folded:hidden @max-2xs:flex-wrap">
      <Part
        name="composer.controls"
        pieces={{ original, attach, controls, model, effort, access, actions }}
      />
    </div>
  );
}

function AttachControl(props: ControlsProps): JSX.Element {
  let input!: HTMLInputElement;
  const attach = (): void => {
    void props.draft.attach([...(input.files ?? [])]);
    input.value = "";
  };
  return (
    <>
      <input ref={input} type="file" multiple hidden onChange={attach} />
      <IconButton icon={Paperclip} label="Attach files" onClick={() => input.click()} />
    </>
  );
}

interface ChoiceProps {
  label: string;
  icon?: Icon;
  list: ChoiceList | undefined;
  value: string | null;
  onChange(id: string): void;
}

/** Absent for an agent that offers no such choice. */
function ChoiceControl(props: ChoiceProps): JSX.Element {
  const offered = (): boolean => props.list?.choices.some((choice) => choice.id === props.value) ?? false;
  return (
    <Show when={props.list?.choices.length}>
      <Picker
        label={props.label}
        icon={props.icon}
        compact={props.icon !== undefined}
        options={props.list?.choices ?? []}
        value={offered() ? props.value : props.list?.current}
        onChange={props.onChange}
      />
    </Show>
  );
}

function AccessControl(props: ControlsProps): JSX.Element {
  return (
    <div class="flex flex-none items-center gap-0.5">
      <Picker
        label="Access"
        compact
        options={modesFor(props.kind)}
        value={props.settings.mode}
        onChange={(mode) => props.onSettings({ mode })}
      />
      <Button
        variant="ghost-muted"
        class="px-2 aria-pressed:bg-info/12 aria-pressed:text-info-foreground"
        title="Plan first, and change nothing"
        hidden={(props.kind ?? "acp") !== "acp"}
        aria-label="Plan"
        aria-pressed={props.settings.plan}
        onClick={() => props.onSettings({ plan: !props.settings.plan })}
      >
        <ListChecks />
        <span class="@max-lg:hidden">Plan</span>
      </Button>
    </div>
  );
}

function ActionsControl(props: ControlsProps): JSX.Element {
  return (
    <div class="flex flex-none items-center gap-1">
      <Show when={props.onSteer && !props.draft.isEmpty}>
        <Button
          class="px-2"
          aria-label="Steer"
          title="Give it to the running turn now (Alt+Enter)"
          consequential
          disabled={props.draft.problem !== undefined}
          onClick={() => props.onSteer?.()}
        >
          <CornerDownRight />
          <span class="@max-xl:hidden">Steer</span>
        </Button>
      </Show>
      <Show when={props.turn}>
        {(turn) => (
          <IconButton
            icon={turn().state === "stopping" ? Spinner : StopIcon}
            label={turn().state === "stopping" ? "Stopping" : "Stop"}
            consequential={`turn ${turn().number}`}
            title={withShortcut("Stop", "thread.stop")}
            variant="outline"
            disabled={turn().state === "stopping"}
            onClick={() => props.onStop?.(turn().number)}
          />
        )}
      </Show>
      <IconButton
        icon={props.sending ? Spinner : ArrowUp}
        label={props.sendLabel}
        variant="default"
        disabled={props.sending || props.draft.isEmpty || props.draft.problem !== undefined}
        onClick={() => props.onSend()}
      />
    </div>
  );
}

const StopIcon: Icon = () => <Square class="size-2.5 fill-current" />;
