// What the app and a plugin's frame say to each other, whatever the plugin's format.
import type { Chord, KeyPress } from "./chords.ts";
import { MiB } from "./limits.ts";

/** Posted once to a frame's window, with the port that everything else goes over. */
export const HANDSHAKE = "trestle:connect";

/** Bare strings on that port, beside the calls. The app sends `ping`, and the frame sends the others. */
export type Pulse = "ping" | "pong" | "busy" | "returned" | "idle";

/** Of a plugin's `localStorage`, keys and values together. */
export const STORAGE_CHARACTERS = 5 * MiB;

export interface FrameLook {
  dark: boolean;
  themeId: string;
  /** Every token, and the text's colour and font, as they are at the place where the frame shows. */
  style: Record<string, string>;
}

export interface FrameSetup {
  look: FrameLook;
  chords: Chord[];
  stored: [key: string, value: string][];
}

/** A null value removes the key, and a null key removes them all. */
export type StorageChange = [key: string | null, value: string | null];

/** What the app calls in every frame. `setUp` comes first. */
export interface CommonFrameCalls {
  setUp(setup: FrameSetup): void;
  setLook(look: FrameLook): void;
  setChords(chords: Chord[]): void;
  /** Another of the plugin's frames changed its storage, in this tab or another. */
  setStored(changes: StorageChange[]): void;
}

/** What every frame may call in the app. */
export interface CommonAppCalls {
  store(changes: StorageChange[]): void;
  pressKey(press: KeyPress): void;
  openLink(url: string): void;
  copy(text: string): void;
  log(level: "info" | "warn" | "error", text: string): void;
}

/** The answering side of some calls, any of which may take its time. */
export type Answers<Calls> = {
  [Name in keyof Calls]: Calls[Name] extends (...input: infer Input) => infer Output
    ? (...input: Input) => Output | Promise<Output>
    : never;
};

/** How the first label of a frame's own host name begins. */
export const FRAME_LABEL = "plugin-";
