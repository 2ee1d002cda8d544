import type { WebHalfAppCalls } from "@trestle/protocol/web-half";
import type { Remote } from "comlink";

/** The app, as a web half's frame calls it. */
export type App = Remote<WebHalfAppCalls>;
