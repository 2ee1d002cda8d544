import { onTestFinished } from "vitest";
import { TestBridge } from "./bridge.ts";
import { TestMachine } from "./ssh.ts";

/** A scratch home that is deleted after the test. Its bridge is not started. */
export function scratchBridge(config) {
  const bridge = new TestBridge(config);
  onTestFinished(() => bridge.dispose());
  return bridge;
}

export function scratchMachine(name) {
  const machine = new TestMachine(name);
  onTestFinished(() => machine.dispose());
  return machine;
}

export function startBridge(config) {
  return scratchBridge(config).start();
}
