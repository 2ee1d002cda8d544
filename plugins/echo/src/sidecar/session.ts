import { setTimeout as delay } from "node:timers/promises";
import { ErrorCode, host, RpcError } from "@trestle/plugin-sdk/sidecar";
import type { State } from "../model.ts";
import { takeInbox } from "./terminal.ts";
import { Transcript } from "./transcript.ts";

const PIECE_MS = 40;
const MOST_PIECES = 200;

/** One thread's agent. A real one would run a model or a CLI in `reply`. */
export class Session {
  readonly transcript: Transcript;
  private state: State = "idle";
  private queue: string[] = [];
  private turn = new AbortController();

  constructor(private readonly id: string) {
    this.transcript = new Transcript(id);
  }

  /** Whether it is handed off is the host's to say, and never taken from the transcript. */
  resume(handedOff: boolean): void {
    if (this.state === "busy") return;
    if (this.transcript.lastState() === "busy") this.transcript.add({ kind: "note", text: "Interrupted" });
    if (handedOff) this.enter("handed-off");
    else this.handBack();
  }

  /** Only takes the prompt, since the host waits five seconds at most. */
  send(text: string): void {
    if (this.state === "handed-off") throw new RpcError(ErrorCode.handedOff, "The session is in a terminal.");
    this.queue.push(text);
    // The queue ends with this process, so the text is shown where it can be read and sent again.
    if (this.state === "busy") this.transcript.add({ kind: "note", text: `Queued: ${text}` });
    else void this.work();
  }

  /** The queue goes on, so that "queue a correction, then Stop" redirects it. */
  interrupt(): void {
    if (this.cutShort()) void this.work();
  }

  stop(): void {
    if (this.cutShort()) this.enter("idle");
  }

  /** What is queued is answered after the handback. */
  handOff(): string[] {
    this.cutShort();
    this.enter("handed-off");
    return [process.execPath, process.argv[1] ?? "", this.transcript.inbox];
  }

  handBack(): void {
    if (this.state === "busy") return;
    for (const text of takeInbox(this.transcript.inbox)) {
      this.transcript.add({ kind: "prompt", text });
      this.transcript.add({ kind: "reply", text });
    }
    void this.work();
  }

  /** Returns false if there was no reply to cut. */
  private cutShort(): boolean {
    if (this.state !== "busy") return false;
    this.turn.abort();
    this.transcript.add({ kind: "note", text: "Interrupted" });
    return true;
  }

  private async work(): Promise<void> {
    this.turn = new AbortController();
    const { signal } = this.turn;
    if (this.queue.length > 0) this.enter("busy");
    while (!signal.aborted) {
      const text = this.queue.shift();
      if (text === undefined) return this.enter("idle");
      this.transcript.add({ kind: "prompt", text });
      await this.reply(text, signal);
    }
  }

  private async reply(prompt: string, signal: AbortSignal): Promise<void> {
    const words = prompt.split(/(?<=\s)/);
    const wordsEach = Math.ceil(words.length / MOST_PIECES);
    while (words.length > 0) {
      await delay(PIECE_MS);
      if (signal.aborted) return;
      this.transcript.add({ kind: "reply", text: words.splice(0, wordsEach).join("") });
    }
  }

  /** The status is for the host's sidebar, and the event for the plugin's own UI. */
  private enter(state: State): void {
    this.state = state;
    if (state !== this.transcript.lastState()) this.transcript.add({ kind: "state", state });
    host.sendStatus(this.id, state === "busy" ? "busy" : "idle");
  }
}
