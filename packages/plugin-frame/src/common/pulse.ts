import type { Pulse } from "@trestle/protocol/frames";

const INPUT_EVENTS = ["pointerdown", "pointerup", "click", "keydown", "keyup", "input", "submit"];

/** React renders a task or two after the event that caused it. */
const TASKS_STILL_BUSY = 3;

/**
 * Answers the app's pings, and says `busy` before plugin code can run. All frames may share one process, so when
 * they hang together, the last to say so is the one to blame.
 */
export function keepPulse(port: MessagePort): void {
  const say = (pulse: Pulse): void => port.postMessage(pulse);
  const tasks = new MessageChannel();
  let tasksLeft = 0;

  const markBusy = (): void => {
    if (tasksLeft === 0) {
      say("busy");
      tasks.port1.postMessage(null);
    }
    tasksLeft = TASKS_STILL_BUSY;
  };
  tasks.port2.onmessage = () => {
    if (--tasksLeft > 0) tasks.port1.postMessage(null);
    else say("idle");
  };

  port.addEventListener("message", ({ data }) => (data === "ping" ? say("pong") : markBusy()));
  for (const type of INPUT_EVENTS) addEventListener(type, markBusy, { capture: true });
  for (const name of ["setTimeout", "setInterval", "requestAnimationFrame"] as const) {
    const schedule = window[name];
    const marking = (callback: unknown, ...rest: unknown[]): unknown => {
      const marked = (...input: unknown[]): void => {
        const wasIdle = tasksLeft === 0;
        markBusy();
        if (callback instanceof Function) callback(...input);
        // Timers of several frames fire together, and the app may hear of them in any order.
        if (wasIdle) say("returned");
      };
      return Reflect.apply(schedule, window, [marked, ...rest]);
    };
    Object.assign(window, { [name]: marking });
  }
}
