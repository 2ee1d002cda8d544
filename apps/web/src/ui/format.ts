import { createSignal } from "solid-js";

const MINUTE = 60_000;
const UNITS: [suffix: string, milliseconds: number][] = [
  ["y", 525_600 * MINUTE],
  ["w", 10_080 * MINUTE],
  ["d", 1440 * MINUTE],
  ["h", 60 * MINUTE],
  ["m", MINUTE],
];

const [now, setNow] = createSignal(Date.now());
setInterval(() => setNow(Date.now()), MINUTE / 2);

/** It moves on twice a minute. */
export { now };

/** "now", "5m", "3d". It stays current where it is shown. */
export function age(time: number): string {
  const elapsed = now() - time;
  const unit = UNITS.find(([, size]) => elapsed >= size);
  return unit ? `${Math.floor(elapsed / unit[1])}${unit[0]}` : "now";
}

/** `toLocaleString` with options builds a format at every call, which a long timeline feels. */
function timeFormat(options: Intl.DateTimeFormatOptions): (time: number) => string {
  let format: Intl.DateTimeFormat | undefined;
  return (time) => {
    format ??= new Intl.DateTimeFormat(undefined, options);
    // An agent names some of these times, and Intl throws on one that is no date.
    return Number.isNaN(new Date(time).getTime()) ? "" : format.format(time);
  };
}

export const dateTime: (time: number) => string = timeFormat({ dateStyle: "medium", timeStyle: "short" });
const clockTime = timeFormat({ timeStyle: "short" });

export function fileSize(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  if (bytes >= 1024 ** 3) return `${Number((bytes / 1024 ** 3).toFixed(1))} GB`;
  return bytes < 1024 ** 2
    ? `${Math.round(bytes / 1024)} KB`
    : `${Number((bytes / 1024 ** 2).toFixed(1))} MB`;
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString()} ${noun}${amount === 1 ? "" : "s"}`;
}

/** "8s", "3m 05s", "2h 10m". */
export function duration(milliseconds: number): string {
  const seconds = Math.max(1, Math.round(milliseconds / 1000));
  const [large, small, units] =
    seconds < 3600 ? [seconds / 60, seconds % 60, "ms"] : [seconds / 3600, (seconds / 60) % 60, "hm"];
  if (seconds < 60) return `${seconds}s`;
  return `${Math.floor(large)}${units[0]} ${`${Math.floor(small)}`.padStart(2, "0")}${units[1]}`;
}

/** With the day too, unless that is today. */
export function timeOfDay(time: number): string {
  return new Date(time).toDateString() === new Date(now()).toDateString() ? clockTime(time) : dateTime(time);
}

export function money(amount: number, currency: string): string {
  const digits = amount > 0 && amount < 0.01 ? { maximumFractionDigits: 4 } : {};
  // The agent names the currency, and Intl throws on a name that is no code.
  return /^[a-z]{3}$/i.test(currency)
    ? amount.toLocaleString(undefined, { style: "currency", currency, ...digits })
    : `${amount.toFixed(2)} ${currency}`;
}
