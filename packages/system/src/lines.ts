import type { Socket } from "node:net";

/** Hands over each line, and what is left at the end. A line past the limit ends the connection. */
export function readLines(socket: Socket, maxCharacters: number, onLine: (line: string) => void): void {
  let pending = "";
  socket.setEncoding("utf8");
  socket.on("data", (chunk: string) => {
    const lines = chunk.split("\n");
    lines[0] = pending + lines[0];
    if (lines[0].length > maxCharacters) return void socket.destroy();
    pending = lines.pop() ?? "";
    for (const line of lines) onLine(line);
  });
  socket.on("end", () => {
    if (pending !== "") onLine(pending);
  });
}
