import { guardGestures } from "@trestle/design/gestures.ts";
import {
  type Answers,
  type CommonAppCalls,
  type CommonFrameCalls,
  HANDSHAKE,
} from "@trestle/protocol/frames";
import { newId } from "@trestle/protocol/ids";
import { expose, type Remote, wrap } from "comlink";
import type { CommonApp } from "./app.ts";
import { forwardKeys, setChords } from "./keys.ts";
import { forwardClipboard, forwardLinks } from "./links.ts";
import { forwardLog } from "./log.ts";
import { setLook as setAppLook } from "./look.ts";
import { keepPulse } from "./pulse.ts";
import { installStorage } from "./storage.ts";

/**
 * Waits for the app's port, and gives the frame what a sandbox lacks. `start` gets the app's side of the link
 * and returns this format's answers to its calls.
 */
export function connect<AppCalls, FrameCalls>(
  start: (app: Remote<AppCalls> & CommonApp) => Answers<FrameCalls>,
  setLook: CommonFrameCalls["setLook"] = setAppLook,
): void {
  const accept = ({ source, data, ports: [port] }: MessageEvent): void => {
    if (source !== parent || data !== HANDSHAKE || !port) return;
    removeEventListener("message", accept);
    keepPulse(port);
    const app = wrap<CommonAppCalls>(port) as Remote<AppCalls> & CommonApp;
    expose({ ...supplyPlatform(app, setLook), ...start(app) }, port);
  };
  addEventListener("message", accept);
}

function supplyPlatform(app: CommonApp, setLook: CommonFrameCalls["setLook"]): CommonFrameCalls {
  crypto.randomUUID ??= newId as Crypto["randomUUID"];
  guardGestures();
  forwardLog(app);
  forwardKeys(app);
  forwardLinks(app);
  forwardClipboard(app);
  const setStored = installStorage(app);
  return {
    setUp({ look, chords, stored }) {
      setLook(look);
      setChords(chords);
      setStored(stored);
    },
    setLook,
    setChords,
    setStored,
  };
}
