import type { CommonAppCalls } from "@trestle/protocol/frames";
import type { Remote } from "comlink";

/** The app, as a frame of either format can call it. */
export type CommonApp = Remote<CommonAppCalls>;
