// The keeper's entry. It is one file with no lazy parts, because an upgrade replaces the files under it.
import { existsSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { Keeper } from "./keeper.ts";

const CHECK_EVERY_MS = 10_000;

const [, , path = ""] = process.argv;
const keeper = new Keeper();

const server = createServer((socket) => {
  keeper.serve(socket);
  socket.on("close", leaveIfUnneeded);
});

function leaveIfUnneeded(): void {
  if (keeper.unneeded) leave();
}

function leave(): void {
  server.close();
  process.exit();
}

function stop(): void {
  void keeper.endAll().finally(leave);
}

process.title = "trestle-keeper";
process.on("SIGTERM", stop);
// A fault in one terminal must not end the programs in all the others.
process.on("uncaughtException", (error) => console.error(new Date().toISOString(), error));
// Without its socket, as when the home is deleted, nobody can ever reach the terminals again.
setInterval(() => (existsSync(path) ? leaveIfUnneeded() : stop()), CHECK_EVERY_MS);

rmSync(path, { force: true });
server.on("error", (error) => {
  console.error(error);
  process.exit(1);
});
server.listen(path, () => process.stdout.write("ready\n"));
