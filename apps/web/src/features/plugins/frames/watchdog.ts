// Frames with no host name of their own share a process. One that spins there silences the rest, and only removing them all helps.
import type { Pulse } from "@trestle/protocol/frames";
import { batch, createSignal } from "solid-js";
import { toast } from "../../../ui/toasts.tsx";
import { addToLog, type UiPlugin } from "../ui-plugins.ts";
import { knowsFrameHosts } from "./origin.ts";
import { resumeUi, stopUi, whyStopped } from "./stopped.ts";
import { reportStart } from "./trial.ts";

/** Silence is counted in ticks that ran while the tab was visible, so sleep and throttling add none. */
const TICK_MS = 1000;
const SILENT_TICKS = 6;

interface Watched {
  plugin: UiPlugin;
  element: HTMLIFrameElement;
  ping(): void;
  /** Takes the frame off the page at once. */
  remove(): void;
}

interface Vitals {
  silentTicks: number;
  busySince: number | null;
  /** The timer that made it busy has finished, and only what that set off can still be running. */
  returned: boolean;
}

const watched = new Map<Watched, Vitals>();
const [rebuilding, setRebuilding] = createSignal<UiPlugin[]>([]);
/** After a hang that nobody could be blamed for, plugins return one at a time. */
const [waiting, setWaiting] = createSignal<UiPlugin[]>([]);
const trial: { suspect?: UiPlugin; ticksEach: number; ticksLeft: number } = { ticksEach: 1, ticksLeft: 0 };
setInterval(tick, TICK_MS);

/** Show a plugin's frames only while this holds. It turns false for a moment when its frames are rebuilt. */
export function mayRun(plugin: UiPlugin): boolean {
  return (
    knowsFrameHosts() &&
    !rebuilding().includes(plugin) &&
    !waiting().includes(plugin) &&
    !whyStopped(plugin.key, plugin.ui.revision)
  );
}

/** For a frame that has answered once. Before that it runs no plugin code, and may be slow to download. */
export function watch(frame: Watched): { hear(pulse: Pulse): void; forget(): void } {
  const vitals: Vitals = { silentTicks: 0, busySince: null, returned: false };
  watched.set(frame, vitals);

  return {
    hear(pulse) {
      vitals.silentTicks = 0;
      if (pulse === "pong") return;
      vitals.returned = pulse === "returned";
      if (!vitals.returned) vitals.busySince = pulse === "busy" ? performance.now() : null;
    },
    forget: () => void watched.delete(frame),
  };
}

function tick(): void {
  if (document.hidden) return;
  for (const [frame, vitals] of watched) {
    vitals.silentTicks++;
    frame.ping();
  }
  const longestSilence = Math.max(0, ...[...watched.values()].map(({ silentTicks }) => silentTicks));
  if (longestSilence > SILENT_TICKS) recover();
  else if (longestSilence <= 1) advanceTrial();
}

function advanceTrial(): void {
  if (--trial.ticksLeft > 0) return;
  const [next, ...rest] = waiting();
  Object.assign(trial, { suspect: next, ticksLeft: trial.ticksEach });
  if (next) setWaiting(rest);
}

function recover(): void {
  // Those in one process fall silent together. One that has only just done so is in another, and is not to blame.
  const silent = [...watched].filter(([, { silentTicks }]) => silentTicks >= SILENT_TICKS - 1);
  const frozen = [...new Set(silent.map(([{ plugin }]) => plugin))];
  const [lastBusy] = silent
    .filter(([, { busySince }]) => busySince !== null)
    .sort(
      ([, one], [, other]) =>
        Number(one.returned) - Number(other.returned) || (other.busySince ?? 0) - (one.busySince ?? 0),
    );
  const focused = silent.find(([{ element }]) => element === document.activeElement);
  const suspect = frozen.find((plugin) => plugin === trial.suspect || frozen.length === 1);
  const culprit = lastBusy?.[0].plugin ?? suspect ?? focused?.[0].plugin;
  batch(() => {
    if (culprit) punish(culprit, "It stopped responding.");
    else {
      setWaiting([...new Set([...waiting(), ...frozen])]);
      // Each round waits longer, to catch a plugin that hangs some time after it starts.
      trial.ticksEach *= 4;
    }
    Object.assign(trial, { suspect: undefined, ticksLeft: 0 });
    for (const frame of [...watched.keys()]) if (frozen.includes(frame.plugin)) frame.remove();
    setRebuilding(frozen);
  });
  // The browser ends the stuck process only once it has no frame left.
  setTimeout(() => setRebuilding([]), TICK_MS / 2);
}

/** Turns a plugin's UI off in this browser, and says so. */
export function punish(plugin: UiPlugin, reason: string): void {
  stopUi(plugin, reason);
  reportStart(plugin, reason);
  addToLog(plugin, "error", `A browser turned off this plugin's UI. ${reason}`);
  toast({
    tone: "warning",
    title: `${plugin.name} was turned off in this browser`,
    description: reason,
    action: { label: "Turn on", run: () => resumeUi(plugin.key) },
  });
}
