import type { ThreadBadge } from "@trestle/protocol/plugin-requests";
import {
  type ButtonContext,
  type Offer,
  PART_NAMES,
  type PartName,
  type Surface,
  type WebHalfFrameCalls,
} from "@trestle/protocol/web-half";
import type { Remote } from "comlink";
import { type Accessor, type Component, createSignal, onCleanup } from "solid-js";
import { createStore } from "solid-js/store";
import type { Environment } from "../../../client/environment.ts";
import type { PartDrawer } from "../../../workbench/parts.tsx";
import { resumeUi, whyStopped } from "../frames/stopped.ts";
import type { UiPlugin } from "../ui-plugins.ts";

export type Frame = Remote<WebHalfFrameCalls>;

/** A web half whose `activate` has finished. */
export interface RunningHalf {
  plugin: UiPlugin;
  offer: Offer;
  /** It is the copy of its plugin whose commands, styles and parts apply. */
  leads: Accessor<boolean>;
  /** Shows one of its panels. */
  Slot: Component<{ surface: Surface }>;
  drawPart: PartDrawer;
  /** As a part, but with no way to reach beyond its own box. */
  drawBlock(name: string, data: Accessor<Record<string, string | null>>): ReturnType<PartDrawer>;
  /** By thread. */
  badges: Accessor<Map<string, ThreadBadge>>;
  press(id: string, context: ButtonContext): Promise<unknown>;
  /** Why a part's component last threw. */
  partFailures: Partial<Record<PartName, string>>;
}

const [running, setRunning] = createSignal<RunningHalf[]>([]);
const [failures, setFailures] = createStore<Record<string, string | undefined>>({});

/** For as long as the calling component lives. */
export function addRunningHalf(half: RunningHalf): void {
  setRunning((all) => [...all, half].sort((one, other) => (one.plugin.id < other.plugin.id ? -1 : 1)));
  onCleanup(() => setRunning((all) => all.filter((other) => other !== half)));
}

export const runningHalf = (key: string): RunningHalf | undefined =>
  running().find(({ plugin }) => plugin.key === key);

export const leadingHalves = (): RunningHalf[] => running().filter((half) => half.leads());

export const halvesIn = (environment: Environment): RunningHalf[] =>
  running().filter(({ plugin }) => plugin.environment === environment);

export const mayReadThreads = ({ plugin }: RunningHalf): boolean =>
  plugin.environment.plugins.find(plugin.id)?.capabilities.includes("threads.read") ?? false;

/** The lowest id wins. */
export const halfThatDraws = (part: string): RunningHalf | undefined =>
  leadingHalves().find(({ offer }) => offer.parts.includes(part));

export const setFailure = (key: string, reason: string | undefined): void => setFailures(key, reason);

/** Why a plugin's UI is not running in this browser. */
export function uiProblem(key: string, revision: string | undefined): string | undefined {
  const stop = whyStopped(key, revision);
  return stop ? `Its UI was turned off in this browser. ${stop}` : failures[key];
}

export function retryUi(key: string): void {
  resumeUi(key);
  setFailure(key, undefined);
}

/** For the plugin's row: what it asks to draw and does not. */
export function partNotes(key: string): string[] {
  const half = runningHalf(key);
  if (!half?.leads()) return [];
  const draws = half.offer.languages.length + half.offer.tools.length > 0;
  const unread =
    draws && !mayReadThreads(half)
      ? ['To draw code blocks or tool calls, its manifest must list "threads.read" under "trestle".']
      : [];
  const undrawn = half.offer.parts.flatMap((name) => {
    const part = PART_NAMES.find((known) => known === name);
    if (!part) return `It replaces "${name}", which is not a part of Trestle, so that is skipped.`;
    const winner = halfThatDraws(part);
    if (winner !== half) return `${winner?.plugin.name} draws ${part} instead, because its id sorts first.`;
    const failure = half.partFailures[part];
    return failure ? `Its ${part} failed, so Trestle drew its own: ${failure}` : [];
  });
  return [...unread, ...undrawn];
}
