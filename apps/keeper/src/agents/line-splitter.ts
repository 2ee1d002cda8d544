import { LIMITS } from "@trestle/protocol/limits";
import type { AgentOutput } from "../protocol.ts";

const NEWLINE = 0x0a;
const KEPT_AT_EACH_END = 1000;

/** Cuts a stream into lines, in bounded memory: of a line past the limit it keeps only the ends. */
export class LineSplitter {
  private pieces: Buffer[] = [];
  private bytes = 0;

  constructor(private readonly onLine: (line: AgentOutput) => void) {}

  add(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.keep(chunk.subarray(start, end));
      this.finish();
      start = end + 1;
    }
    this.keep(chunk.subarray(start));
  }

  finish(): void {
    const line = Buffer.concat(this.pieces).toString();
    const tooLong = this.bytes > LIMITS.agentLineBytes;
    this.pieces = [];
    this.bytes = 0;
    if (line.trim() !== "") this.onLine({ type: "line", line, ...(tooLong && { tooLong }) });
  }

  private keep(piece: Buffer): void {
    this.pieces.push(piece);
    this.bytes += piece.length;
    if (this.bytes <= LIMITS.agentLineBytes) return;
    const all = Buffer.concat(this.pieces);
    this.pieces = [Buffer.concat([all.subarray(0, KEPT_AT_EACH_END), all.subarray(-KEPT_AT_EACH_END)])];
  }
}
