import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ActivityTracker } from "./activity.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const track = () =>
  new ActivityTracker(
    () => 5000,
    () => {},
  );

function workingAfter(tracker, milliseconds) {
  vi.advanceTimersByTime(milliseconds);
  return tracker.state.working;
}

test("without hooks, output means work until five silent seconds", () => {
  const tracker = track();
  tracker.output();
  expect(workingAfter(tracker, 4999)).toBe(true);
  tracker.output();
  expect(workingAfter(tracker, 4999)).toBe(true);
  expect(workingAfter(tracker, 1)).toBe(false);
});

test("with hooks, silence ends no turn and output starts none", () => {
  const tracker = track();
  tracker.signal("busy");
  expect(workingAfter(tracker, 60_000)).toBe(true);
  tracker.signal("stop");
  expect(workingAfter(tracker, 2000)).toBe(false);
  tracker.output();
  expect(tracker.state.working).toBe(false);
});

test("a stop that is taken back within two seconds ends nothing", () => {
  const tracker = track();
  tracker.signal("busy");
  tracker.signal("stop");
  expect(workingAfter(tracker, 1999)).toBe(true);
  tracker.signal("busy");
  expect(workingAfter(tracker, 60_000)).toBe(true);
});

test("an interrupted turn ends though no hook says so", () => {
  const tracker = track();
  tracker.signal("busy");
  tracker.typed("\x1b");
  expect(workingAfter(tracker, 5000)).toBe(false);
});

test("neither focus nor an arrow answers a call for attention, and a key after which it goes on does", () => {
  const tracker = track();
  tracker.attention();
  tracker.typed("\x1b[I");
  expect(tracker.state.calling).toBe(true);
  tracker.typed("\x1b[B");
  expect(tracker.state.calling).toBe(true);
  tracker.typed("y");
  tracker.output();
  expect(tracker.state.calling).toBe(false);
});
