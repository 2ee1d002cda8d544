import type { Placement } from "@trestle/protocol/planeai";

interface Rules {
  /** In pixels. Without one, it fills its slot. */
  width?: number;
  height?: number;
  /** From its first measurement on, it is as tall as its content. */
  fitsContent?: true;
  /** How wide a `content-width` message makes it. */
  widthFor?(asked: number): number;
  /** How much room there is to say that it is loading or has failed. */
  room: "none" | "line" | "page";
  /** It hears that its plugin's data has changed. Before this host API version, it is mounted afresh instead. */
  hearsChangesFrom?: number;
}

export const RULES: Record<Placement, Rules> = {
  "sidebar.header": { height: 0, fitsContent: true, room: "line", hearsChangesFrom: 1 },
  "sidebar.navigation": { height: 160, room: "line" },
  "sidebar.section": { height: 0, fitsContent: true, room: "line", hearsChangesFrom: 7 },
  "sidebar.footer": { height: 34, room: "line" },
  preferences: { height: 360, room: "page" },
  "session.main": { room: "page" },
  "main-pane": { room: "page", hearsChangesFrom: 1 },
  dialog: { height: 360, fitsContent: true, room: "page", hearsChangesFrom: 1 },
  "session.panel": { height: 360, fitsContent: true, room: "page", hearsChangesFrom: 5 },
  "session.indicator": {
    width: 16,
    height: 16,
    widthFor: (asked) => (asked > 0 ? 16 : 0),
    room: "none",
    hearsChangesFrom: 1,
  },
  "session.meta": {
    width: 0,
    height: 16,
    widthFor: (asked) => Math.min(asked, 160),
    room: "none",
    hearsChangesFrom: 1,
  },
  titlebar: { width: 88, height: 32, room: "line", hearsChangesFrom: 1 },
  interaction: { width: 0, height: 0, room: "none", hearsChangesFrom: 1 },
};
