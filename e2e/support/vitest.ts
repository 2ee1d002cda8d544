import { onTestFinished } from "vitest";
import { TestBridge } from "./bridge.ts";

/** A scratch home that is deleted after the test. Its bridge is not started. */
export function scratchBridge(config) {
  const bridge = new TestBridge(config);
  onTestFinished(() => bridge.dispose());
  return bridge;
}

export function startBridge(config) {
  return scratchBridge(config).start();
}
