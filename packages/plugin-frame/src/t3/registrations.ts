import { Members } from "@trestle/plugin-sdk/kit/members";
import type { Command, RightPanel } from "@trestle/plugin-sdk/web";
import type { Offer } from "@trestle/protocol/web-half";
import type { ComponentType } from "react";
import type { App } from "./app.ts";
import type { Assets } from "./assets.ts";

export type PartComponent = ComponentType<Record<string, unknown>>;

export interface Registrations {
  panels: Map<string, RightPanel>;
  commands: Map<string, Command>;
  parts: Map<string, PartComponent>;
  members: Members;
  settingsPanel: ComponentType | null;
  collapse: boolean;
  styles: string[];
  /** Makes a change, and tells the app if it has been told of any. */
  change(work: () => unknown): void;
  /** Hears of each change that the app is told of. */
  onChange(listener: () => void): void;
  /** Until this, the app knows of nothing, so a failed activation leaves nothing to undo there. */
  publish(): Promise<void>;
  addCleanup(cleanup: () => void): void;
  end(): void;
}

export function createRegistrations(app: App, assets: Assets): Registrations {
  const cleanups: (() => void)[] = [];
  const listeners: (() => void)[] = [];
  let phase: "activating" | "active" | "ended" = "activating";
  let unsent = false;

  const describe = (): Offer => ({
    panels: [...all.panels.values()].map(({ name, title }) => ({ name, title })),
    commands: [...all.commands].map(([id, { title, keywords }]) => ({
      id,
      title,
      keywords: [keywords].flat().join(" "),
    })),
    parts: [...all.parts.keys()],
    settingsPanel: all.settingsPanel !== null,
    collapseOnScroll: all.collapse,
    styles: all.styles.map(assets.forApp),
    ...all.members.describe(),
  });
  const send = (): void => {
    unsent = false;
    app.offer(describe()).catch(console.error);
    for (const listener of listeners) listener();
  };
  const runCleanups = (): void => {
    for (const cleanup of cleanups.splice(0).reverse()) {
      try {
        cleanup();
      } catch (error) {
        console.error(error);
      }
    }
  };

  const all: Registrations = {
    panels: new Map(),
    commands: new Map(),
    parts: new Map(),
    members: new Members((work) => all.change(work)),
    settingsPanel: null,
    collapse: false,
    styles: [],
    change(work) {
      work();
      if (phase !== "active" || unsent) return;
      unsent = true;
      queueMicrotask(send);
    },
    onChange: (listener) => void listeners.push(listener),
    async publish() {
      if (phase === "ended") return;
      phase = "active";
      await app.offer(describe());
    },
    addCleanup(cleanup) {
      cleanups.push(cleanup);
      if (phase === "ended") runCleanups();
    },
    end() {
      phase = "ended";
      runCleanups();
    },
  };
  return all;
}
