// A sandbox has a network of its own. A socket can still be handed across its wall, and be joined there to a new one.
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import { LOOPBACK } from "@trestle/system/loopback";

/** Null if the address is taken. */
export async function listen(
  port: number,
  host: string,
  onSocket: (socket: Socket) => void,
): Promise<{ server: Server; port: number } | null> {
  const server = createServer({ pauseOnConnect: true }, (socket) => onSocket(socket.on("error", () => {})));
  return once(server.listen(port, host), "listening").then(
    () => ({ server, port: (server.address() as AddressInfo).port }),
    () => null,
  );
}

export function joinToPort(socket: Socket, port: number): void {
  const other = connect({ ...LOOPBACK, host: "localhost", port, allowHalfOpen: true });
  socket.allowHalfOpen = true;
  socket.on("error", () => other.destroy()).pipe(other);
  other.on("error", () => socket.destroy()).pipe(socket);
}
