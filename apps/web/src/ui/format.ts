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

/** "now", "5m", "3d". It stays current where it is shown. */
export function age(time: number): string {
  const elapsed = now() - time;
  const unit = UNITS.find(([, size]) => elapsed >= size);
  return unit ? `${Math.floor(elapsed / unit[1])}${unit[0]}` : "now";
}

export function dateTime(time: number): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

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
