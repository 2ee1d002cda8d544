import { readFile } from "node:fs/promises";
import type { LookupFunction } from "node:net";

const LISTENING = "0A";
/** Loopback or any address, as /proc writes them. */
const REACHABLE = /^(0+|0100007F|0{24}01000000|0{16}FFFF00000100007F):/;

/** A server that listens on "localhost" has either address, depending on its system. No resolver is asked. */
export const LOOPBACK = {
  autoSelectFamily: true,
  lookup: ((_name, _options, found) =>
    found(null, [
      { address: "127.0.0.1", family: 4 },
      { address: "::1", family: 6 },
    ])) satisfies LookupFunction as LookupFunction,
};

/** The ports that can be reached on loopback, by the name that /proc has for each one's socket. Linux only. */
export async function listeningSockets(): Promise<Map<string, number>> {
  const tables = await Promise.all(
    ["tcp", "tcp6"].map((name) => readFile(`/proc/net/${name}`, "utf8").catch(() => "")),
  );
  const ports = new Map<string, number>();
  for (const line of tables.join("\n").split("\n")) {
    const [, local = "", , state, , , , , , inode] = line.trim().split(/\s+/);
    if (state === LISTENING && REACHABLE.test(local))
      ports.set(`socket:[${inode}]`, Number.parseInt(local.slice(-4), 16));
  }
  return ports;
}
