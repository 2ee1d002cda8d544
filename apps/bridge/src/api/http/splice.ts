import type { Duplex } from "node:stream";

/** Agrees to an upgrade, and from then on passes bytes both ways until either side ends. */
export function splice(client: Duplex, server: Duplex, headers: Record<string, string>): void {
  if (client.destroyed || server.destroyed) return void [client.destroy(), server.destroy()];
  const lines = Object.entries({ connection: "Upgrade", ...headers }).map(
    ([name, value]) => `${name}: ${value}\r\n`,
  );
  client.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join("")}\r\n`);
  client.once("close", () => server.destroy());
  // What the server has sent is still delivered.
  server.once("close", () => client.end(() => client.destroy())).on("error", () => {});
  client.pipe(server).pipe(client);
}
