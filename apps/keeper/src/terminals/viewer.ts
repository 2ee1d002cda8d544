import { randomUUID } from "node:crypto";
import { KiB } from "@trestle/protocol/limits";
import type { TerminalEvent, TerminalSize } from "@trestle/protocol/terminal";
import type { Screen } from "./screen.ts";

const CHARACTERS_PER_RECEIPT = 16 * KiB;
const MOST_RECEIPTS = 8;
const CATCH_UP_MS = 100;

/**
 * One window onto a terminal. It is sent output while it keeps up. Once it falls behind, it is sent only what
 * is showing, as fast as it can draw that, and the whole scrollback when the flood is over. So it costs a fixed
 * amount of memory, and holds up neither the program nor another viewer.
 */
export class Viewer {
  private readonly receipts = new Set<string>();
  /** Characters since the last receipt or, while behind, since the last look at the flood. */
  private characters = 0;
  private behind = false;
  private catchUpTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly screen: Screen,
    private readonly send: (event: TerminalEvent) => void,
  ) {
    this.sendScreen();
  }

  output(data: string): void {
    this.characters += data.length;
    if (this.behind) return;
    const receipt = this.characters >= CHARACTERS_PER_RECEIPT ? this.newReceipt() : undefined;
    this.send({ type: "output", data, receipt });
    this.behind = this.receipts.size >= MOST_RECEIPTS;
  }

  resize({ cols, rows }: TerminalSize): void {
    if (!this.behind) this.send({ type: "resize", cols, rows });
  }

  acknowledge(receipt: string): void {
    if (!this.receipts.delete(receipt) || !this.behind || this.receipts.size > 0) return;
    this.characters = 0;
    this.catchUpTimer = setTimeout(() => {
      this.behind = this.characters >= CHARACTERS_PER_RECEIPT;
      this.sendScreen(this.behind ? 0 : undefined);
    }, CATCH_UP_MS);
  }

  dispose(): void {
    clearTimeout(this.catchUpTimer);
  }

  private sendScreen(scrollback?: number): void {
    this.send({ type: "screen", ...this.screen.snapshot(scrollback), receipt: this.newReceipt() });
  }

  private newReceipt(): string {
    const receipt = randomUUID();
    this.receipts.add(receipt);
    this.characters = 0;
    return receipt;
  }
}
