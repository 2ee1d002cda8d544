import type { CommonApp } from "./app.ts";

const LEVELS = { debug: "info", log: "info", info: "info", warn: "warn", error: "error" } as const;
const LINES_PER_SECOND = 20;
const LINE_CHARACTERS = 8000;

/** Copies the console and uncaught errors to the plugin's log, where its author looks. */
export function forwardLog(app: CommonApp): void {
  let second = 0;
  let lines = 0;
  const write = (level: "info" | "warn" | "error", values: unknown[]): void => {
    const now = Math.floor(performance.now() / 1000);
    lines = now === second ? lines + 1 : 1;
    second = now;
    if (lines > LINES_PER_SECOND) return;
    const text = values.map(describe).join(" ").slice(0, LINE_CHARACTERS);
    const notice = lines === LINES_PER_SECOND ? "\n(The rest of this second's output is left out.)" : "";
    app.log(level, text + notice).catch(() => {});
  };

  for (const [method, level] of Object.entries(LEVELS)) {
    const print: (...values: unknown[]) => void = Reflect.get(console, method);
    Reflect.set(console, method, (...values: unknown[]) => {
      print(...values);
      write(level, values);
    });
  }
  const uncaught = (event: Event, error: unknown): void => {
    event.preventDefault();
    console.error("Uncaught", error);
  };
  addEventListener("error", (event) => uncaught(event, event.error ?? event.message));
  addEventListener("unhandledrejection", (event) => uncaught(event, event.reason));
}

function describe(value: unknown): string {
  if (value instanceof Error) {
    // Only Chromium starts a stack with the message.
    const { stack = "" } = value;
    return stack.includes(value.message) ? stack : `${value}\n${stack}`;
  }
  try {
    return typeof value === "object" ? JSON.stringify(value, spellOut) : String(value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}

/** JSON would make "{}" of each of these. */
function spellOut(_key: string, value: unknown): unknown {
  if (value instanceof Error) return describe(value);
  return value instanceof Map || value instanceof Set ? [...value] : value;
}
