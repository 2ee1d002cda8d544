import { useSearchParams } from "@solidjs/router";
import type { Plugin, PluginFormat, PluginState } from "@trestle/protocol/plugin";
import Box from "lucide-solid/icons/box";
import Eraser from "lucide-solid/icons/eraser";
import Info from "lucide-solid/icons/info";
import RefreshCw from "lucide-solid/icons/refresh-cw";
import ScrollText from "lucide-solid/icons/scroll-text";
import Sliders from "lucide-solid/icons/sliders-horizontal";
import Trash from "lucide-solid/icons/trash";
import Undo from "lucide-solid/icons/undo-2";
import Unplug from "lucide-solid/icons/unplug";
import { type ComponentProps, createEffect, createSignal, For, type JSX, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import { useEnvironment } from "../../../client/context.ts";
import { Badge } from "../../../ui/badge.tsx";
import { Button, type Icon } from "../../../ui/button.tsx";
import { ErrorText } from "../../../ui/states.tsx";
import { attempt, toast } from "../../../ui/toasts.tsx";
import { Toggle } from "../../../ui/toggle.tsx";
import { openDialog } from "../../../workbench/dialog-host.tsx";
import { Row } from "../../../workbench/section-layout.tsx";
import { themeNotes } from "../looks.ts";
import { PluginSlot } from "../planeai/slot.tsx";
import { pluginKey } from "../ui-plugins.ts";
import { partNotes, type RunningHalf, runningHalf, uiProblem } from "../web-halves/state.ts";
import { PluginLog } from "./plugin-log.tsx";
import { explainReach } from "./reach.ts";
import { PluginSettingsForm } from "./settings-form.tsx";
import { UiProblem } from "./ui-problem.tsx";

const FORMATS: Record<PluginFormat, string> = { planeai: "PlaneAI", t3: "T3 Code" };

const STATES: Record<PluginState, ComponentProps<typeof Badge>> = {
  disabled: { children: "Off" },
  waiting: { children: "Starts when needed" },
  starting: { children: "Starting…", variant: "info" },
  running: { children: "Running", variant: "success" },
  failed: { children: "Failed", variant: "error" },
};

export function PluginRow(props: { plugin: Plugin }): JSX.Element {
  const { api, isOwner, id: environmentId, loadsPluginUi } = useEnvironment();
  const { plugin } = props;
  const { id } = plugin;
  const key = pluginKey(environmentId, id);
  const ownPanel = (): RunningHalf | undefined =>
    runningHalf(key)?.offer.settingsPanel ? runningHalf(key) : undefined;
  const hasPreferences = (): boolean =>
    isOwner &&
    loadsPluginUi() &&
    Boolean(plugin.ui?.planeai?.contributions.some(({ placement }) => placement === "preferences"));
  // With no backend, its UI is all there is to run.
  const hasFailedHere = (): boolean =>
    !plugin.sandbox && plugin.ui !== null && uiProblem(key, plugin.ui.revision) !== undefined;
  const uiNotes = (): string[] =>
    !loadsPluginUi() && (plugin.ui?.web || plugin.ui?.look || plugin.ui?.planeai)
      ? ['Its UI is not loaded here. Turn this environment on under "Load plugin UI from", below.']
      : [...partNotes(key), ...themeNotes(key)];
  const [showsSettings, setShowsSettings] = createSignal(false);
  const [search] = useSearchParams();
  let actions: HTMLDivElement | undefined;
  createEffect(() => {
    if (search.open !== id) return;
    setShowsSettings(true);
    actions?.scrollIntoView({ block: "center" });
  });
  const [showsLog, setShowsLog] = createSignal(false);

  const turn = (on: boolean): unknown =>
    attempt(`Could not turn ${plugin.name} ${on ? "on" : "off"}`, () =>
      api.plugins[on ? "enable" : "disable"].mutate({ id }),
    );
  const reload = (): unknown =>
    attempt(`Could not reload ${plugin.name}`, () => api.plugins.reload.mutate({ id }));
  const unlink = (): unknown =>
    attempt(`Could not unlink ${plugin.name}`, async () => {
      const title = `Unlinked ${plugin.name}`;
      await api.plugins.remove.mutate({ id });
      toast({ title, description: "Its folder, settings and data are kept." });
    });
  const rollBack = (to: string): void =>
    openDialog(() => import("../../../ui/confirm-dialog.tsx"), {
      title: `Roll ${plugin.name} back to ${to}?`,
      text: "Its settings, secrets and permissions return to what they were before the update. Its data stays as it is.",
      submitLabel: "Roll back",
      onConfirm: () => api.plugins.rollBack.mutate({ id, to }),
    });
  const removal = (): string => (plugin.bundled ? "Reset" : "Remove");
  const remove = (): void =>
    openDialog(() => import("../../../ui/confirm-dialog.tsx"), {
      title: `${removal()} ${plugin.name}?`,
      text: plugin.bundled
        ? "It is turned off, and its settings, secrets and data are erased."
        : "Its settings, secrets and data are erased with it. To keep them, turn it off instead.",
      submitLabel: removal(),
      destructive: true,
      onConfirm: () => api.plugins.remove.mutate({ id }),
    });

  return (
    <Row
      title={plugin.name}
      badges={
        <>
          <Badge {...STATES[hasFailedHere() ? "failed" : plugin.state]} />
          <Show when={plugin.sandbox?.problem}>
            <Badge variant="warning">Not confined</Badge>
          </Show>
        </>
      }
      subtitle={[id, plugin.version, `${FORMATS[plugin.format]} format`].join(" · ")}
      actions={
        <Show when={isOwner}>
          <Toggle aria-label={`Run ${plugin.name}`} checked={plugin.enabled} onChange={turn} />
        </Show>
      }
    >
      <p class="wrap-anywhere empty:hidden">{plugin.description}</p>
      <dl class="grid grid-cols-[auto_1fr] gap-x-3 gap-y-1 text-xs empty:hidden">
        <Fact label="Linked from" values={plugin.linkedPath ? [plugin.linkedPath] : []} />
        <Show when={plugin.permissions.length > 0}>
          <dt class="text-muted-foreground">Permissions</dt>
          <dd class="wrap-anywhere flex flex-col gap-0.5 max-sm:gap-1.5">
            <For each={plugin.permissions}>{(text) => <Permission text={text} plugin={plugin} />}</For>
          </dd>
        </Show>
        <Show when={plugin.sandbox?.problem === null}>
          <dt class="text-muted-foreground">May use</dt>
          <dd class="wrap-anywhere whitespace-pre-line">
            {explainReach(plugin.sandbox?.grants ?? null).join("\n")}
          </dd>
        </Show>
        <Fact label="Refused" values={plugin.sandbox?.refused.slice(-3).map(({ target }) => target) ?? []} />
        <Fact label="Agent tools" values={plugin.tools.map(({ name }) => name)} />
      </dl>
      <Show when={plugin.newPermissions.length > 0}>
        <div class="flex flex-wrap items-center gap-3 rounded-lg bg-warning/10 px-3 py-2 text-warning-foreground">
          <div class="min-w-48 flex-1">
            <p class="font-medium">This version asks for more, and stays off until you agree:</p>
            <p class="whitespace-pre-line">{plugin.newPermissions.join("\n")}</p>
          </div>
          <Show when={isOwner}>
            <Button onClick={() => turn(true)}>Agree and turn on</Button>
          </Show>
        </div>
      </Show>
      <For each={[...plugin.notes, ...uiNotes()]}>
        {(note) => (
          <p class="wrap-anywhere flex gap-2 text-muted-foreground">
            <Info class="mt-0.75" />
            {note}
          </p>
        )}
      </For>
      <ErrorText message={plugin.error} />
      <UiProblem plugin={plugin} />
      <div ref={actions} class="-ml-2 flex flex-wrap gap-0.5 empty:hidden">
        <Show when={plugin.hasSettings || ownPanel() || hasPreferences()}>
          <Action icon={Sliders} label="Settings" open={showsSettings()} run={setShowsSettings} />
        </Show>
        <Show when={plugin.sandbox}>
          {(sandbox) => (
            <Action
              icon={Box}
              label="Sandbox"
              run={() => openDialog(() => import("./sandbox-dialog.tsx"), { plugin, sandbox: sandbox() })}
            />
          )}
        </Show>
        <Show when={isOwner && (plugin.enabled || !plugin.bundled)}>
          <Action icon={ScrollText} label="Log" open={showsLog()} run={setShowsLog} />
          <Action icon={RefreshCw} label="Reload" run={reload} />
          <Show when={plugin.previousVersion}>
            {(version) => <Action icon={Undo} label="Roll back" run={() => rollBack(version())} />}
          </Show>
          <Show
            when={plugin.linkedPath}
            fallback={<Action icon={plugin.bundled ? Eraser : Trash} label={removal()} run={remove} />}
          >
            <Action icon={Unplug} label="Unlink" run={unlink} />
          </Show>
        </Show>
      </div>
      <Show when={showsSettings()}>
        <PluginSlot placement="preferences" pluginId={id} />
        <Show when={ownPanel()} keyed fallback={plugin.hasSettings && <PluginSettingsForm id={id} />}>
          {({ Slot }) => <Slot surface={{ kind: "settings" }} />}
        </Show>
      </Show>
      <Show when={showsLog()}>
        <PluginLog id={id} name={plugin.name} />
      </Show>
    </Row>
  );
}

/** The words are for the user. A capability's name, which follows them, is for the plugin's author. */
function Permission(props: { text: string; plugin: Plugin }): JSX.Element {
  const name = (): string =>
    props.plugin.capabilities.map((one) => ` (${one})`).find((end) => props.text.endsWith(end)) ?? "";
  return (
    <p>
      {props.text.slice(0, props.text.length - name().length)}
      <span class="text-muted-foreground">{name()}</span>
    </p>
  );
}

function Fact(props: { label: string; values: string[] }): JSX.Element {
  return (
    <Show when={props.values.length > 0}>
      <dt class="text-muted-foreground">{props.label}</dt>
      <dd class="wrap-anywhere font-mono">{props.values.join(", ")}</dd>
    </Show>
  );
}

function Action(props: {
  icon: Icon;
  label: string;
  /** For a button that shows and hides something. */
  open?: boolean;
  run(open: boolean): unknown;
}): JSX.Element {
  return (
    <Button
      variant="ghost-muted"
      size="sm"
      aria-expanded={props.open}
      data-expanded={props.open ? "" : undefined}
      onClick={() => props.run(!props.open)}
    >
      <Dynamic component={props.icon} />
      {props.label}
    </Button>
  );
}
