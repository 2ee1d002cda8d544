import { z } from "zod";

/** The paths on a preview's origin that the bridge answers itself. */
export const PREVIEW_PREFIX = "/.trestle/";

export const Port = z.int().min(1).max(65_535, "A port is a number from 1 to 65535");

export interface ListeningPort {
  port: number;
  program: string;
}

export interface PreviewState {
  /** What the thread's programs listen on. Empty for a guest. */
  offered: ListeningPort[];
  /** The port that was chosen, if anything answers on it. */
  answering: number | null;
  /** Differs from one bridge to the next, since a preview's access ends with its bridge. */
  bridge: string;
}

const cutTo = (length: number): z.ZodType<string> => z.string().transform((text) => text.slice(0, length));

/** What a previewed page tells the app. The page can say anything, so none of it is trusted. */
export const PageReport = z.discriminatedUnion("type", [
  z.object({ type: z.literal("loaded"), path: cutTo(2000), hasStorage: z.boolean() }),
  z.object({ type: z.literal("moved"), path: cutTo(2000) }),
  z.object({ type: z.literal("error"), text: cutTo(2000) }),
  z.object({ type: z.literal("picked"), selector: cutTo(500), tag: cutTo(300), text: cutTo(300) }),
  z.object({ type: z.literal("cancelled") }),
]);
export type PageReport = z.infer<typeof PageReport>;

/** What the app tells a previewed page. */
export interface PageOrder {
  trestlePointing: boolean;
}
