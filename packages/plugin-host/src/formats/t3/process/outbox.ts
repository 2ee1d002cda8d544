import type { Writable } from "node:stream";
import { CHANNEL_BACKLOG } from "@trestle/protocol/plugin";
import type { WorkerMessage } from "../messages.ts";

const LOG_BACKLOG = 500;

/**
 * A worker's way out to the host. While the host is behind, log lines and each channel's values wait here, and
 * only the newest are kept, so a flood costs bounded memory and never delays an answer.
 */
export class Outbox {
  private readonly backlogs = new Map<string, WorkerMessage[]>();
  private droppedLines = 0;

  constructor(private readonly socket: Writable) {
    socket.on("drain", () => this.flush());
  }

  send(message: WorkerMessage): void {
    this.socket.write(`${JSON.stringify(message)}\n`);
  }

  sendOrShed(message: WorkerMessage): void {
    if (this.socket.writableNeedDrain) this.shed(message);
    else this.send(message);
  }

  private shed(message: WorkerMessage): void {
    const isValue = message.type === "publish";
    const key = isValue ? message.channel : "";
    const backlog = this.backlogs.get(key) ?? [];
    this.backlogs.set(key, backlog);
    if (backlog.push(message) <= (isValue ? CHANNEL_BACKLOG : LOG_BACKLOG)) return;
    backlog.shift();
    if (!isValue) this.droppedLines++;
  }

  flush(): void {
    const waiting = [...this.backlogs.values()].flat();
    this.backlogs.clear();
    for (const message of waiting) this.send(message);
    if (this.droppedLines > 0) {
      const text = `${this.droppedLines} log lines were dropped, because they came faster than they can be kept.`;
      this.send({ type: "log", level: "warn", text });
    }
    this.droppedLines = 0;
  }
}
