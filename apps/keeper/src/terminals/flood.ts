import { KiB } from "@trestle/protocol/limits";

const WINDOW_MS = 25;
/** More than this within one window is a flood. */
const CALM_CHARACTERS = 32 * KiB;
const MOST_HELD = 256 * KiB;
/** Whatever can do more than add text: any control character but a tab or a line's end. */
const CONTROL = /[^\P{Cc}\t\r\n]/u;

/** Gathers a flood of plain text into large pieces, most of which then need never be drawn. */
export class Flood {
  private held = "";
  private inWindow = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly pass: (data: string, isPlain: boolean) => void) {}

  add(data: string): void {
    this.inWindow += data.length;
    this.timer ??= setTimeout(() => this.flush(), WINDOW_MS);
    if (this.inWindow > CALM_CHARACTERS && !CONTROL.test(data)) {
      this.held += data;
      if (this.held.length >= MOST_HELD) this.release();
    } else {
      this.release();
      this.pass(data, false);
    }
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const goesOn = this.inWindow > 2 * CALM_CHARACTERS;
    this.inWindow = 0;
    this.release();
    if (!goesOn) return;
    this.inWindow = CALM_CHARACTERS;
    this.timer = setTimeout(() => this.flush(), WINDOW_MS);
  }

  private release(): void {
    const { held } = this;
    this.held = "";
    if (held) this.pass(held, true);
  }
}
