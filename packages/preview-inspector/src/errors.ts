import { report } from "./report.ts";

const MOST_CHARACTERS = 2000;
/** A page that fails in a loop must not keep the app busy. */
const MOST_PER_SECOND = 20;

function describe(value: unknown): string {
  if (value instanceof Error)
    return value.stack?.includes(value.message) ? value.stack : `${value}\n${value.stack ?? ""}`;
  try {
    return typeof value === "object" ? JSON.stringify(value) : String(value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}

/** Fills in `%s` and its like, as the console does. */
function format([first, ...rest]: unknown[]): string {
  const fill = (mark: string): string => {
    if (rest.length === 0) return mark;
    const value = describe(rest.shift());
    return mark === "%c" ? "" : value;
  };
  const lead = typeof first === "string" ? first.replace(/%[sdifoOc]/g, fill) : describe(first);
  return [lead, ...rest.map(describe)].join(" ");
}

export function reportErrors(): void {
  let room = MOST_PER_SECOND;
  setInterval(() => {
    room = MOST_PER_SECOND;
  }, 1000);
  // An agent knows the files by their paths, and not by the preview's address.
  const send = (text: string): void => {
    if (room-- > 0)
      report({ type: "error", text: text.replaceAll(location.origin, "").slice(0, MOST_CHARACTERS) });
  };

  const native = console.error;
  console.error = (...values: unknown[]): void => {
    native.apply(console, values);
    send(format(values));
  };
  addEventListener("unhandledrejection", ({ reason }) => send(`Unhandled rejection: ${describe(reason)}`));
  const onError = (event: Event): void => {
    if (event instanceof ErrorEvent)
      send(
        event.error instanceof Error && /\n/.test(event.error.stack ?? "")
          ? describe(event.error)
          : `${event.message} (${event.filename}:${event.lineno})`,
      );
    else if (event.target instanceof Element)
      send(
        `Could not load ${event.target.getAttribute("src") ?? event.target.getAttribute("href") ?? event.target.localName}`,
      );
  };
  new PerformanceObserver((entries) => {
    for (const { name, initiatorType, responseStatus } of entries.getEntries() as PerformanceResourceTiming[])
      if (responseStatus >= 400 && ["fetch", "xmlhttprequest"].includes(initiatorType))
        send(`A request to ${name} was answered with the status ${responseStatus}`);
  }).observe({ type: "resource" });
  // What fails to load does not bubble.
  addEventListener("error", onError, { capture: true });
}
