import { TERMINAL_LIMITS } from "@trestle/protocol/limits";
import type { TerminalLook, TerminalScreen } from "@trestle/protocol/terminal";
import { SerializeAddon } from "@xterm/addon-serialize";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { Terminal } from "@xterm/headless";

const ESC = "\x1b";
const ALTERNATE_SCREEN = `${ESC}[?1049h`;
const LONGEST_SEQUENCE = 4096;
/** What may follow an escape character in a sequence that has not ended. */
const UNFINISHED = /^(?:\[[0-?]*[ -/]*|[\]PX^_]\P{Cc}*|[ -/]*)$/u;
const CURSOR_STYLES = { block: 2, underline: 4, bar: 6 };
const MOUSE_ENCODINGS: Record<string, string> = { SGR: `${ESC}[?1006h`, SGR_PIXELS: `${ESC}[?1016h` };

/** State that xterm.js neither serializes nor shows in its API. */
interface Core {
  buffer: { scrollTop: number; scrollBottom: number };
  coreMouseService: { activeEncoding: string };
  coreService: {
    isCursorHidden: boolean;
    decPrivateModes: { cursorStyle?: keyof typeof CURSOR_STYLES; cursorBlink?: boolean };
  };
}

interface ScreenListener {
  /** The answer to a program's question. Only this screen answers, so it is given once, with or without viewers. */
  reply(data: string): void;
  attention(): void;
}

/** A terminal with no display, from which any number of real ones can be drawn. */
export class Screen {
  private readonly terminal: Terminal;
  private readonly serializer = new SerializeAddon();
  private colours: TerminalLook["colours"];
  private unfinished = "";

  constructor({ cols, rows, colours }: TerminalLook, listener: ScreenListener) {
    const scrollback = TERMINAL_LIMITS.scrollbackLines;
    this.colours = colours;
    this.terminal = new Terminal({ cols, rows, scrollback, allowProposedApi: true, logLevel: "off" });
    this.terminal.loadAddon(this.serializer);
    this.terminal.loadAddon(new Unicode11Addon());
    this.terminal.unicode.activeVersion = "11";
    // `expectEcho` sends nothing, which is not worth a write to the pty.
    this.terminal.onData((data) => data && listener.reply(data));
    this.terminal.onBell(listener.attention);

    const onCommand = (code: number, matches: RegExp, act: () => void): void =>
      void this.terminal.parser.registerOscHandler(code, (data) => {
        if (matches.test(data)) act();
        return false;
      });
    // With a number first, OSC 9 reports progress or a folder.
    onCommand(9, /^(?!\d+(;|$))/, listener.attention);
    onCommand(99, /^(?![^;]*p=\?)/, listener.attention);
    onCommand(777, /^notify;/, listener.attention);
    for (const [code, name] of [
      [10, "foreground"],
      [11, "background"],
    ] as const) {
      onCommand(code, /^\?/, () => {
        const channels = this.colours?.[name].match(/\w\w/g)?.map((channel) => channel + channel);
        if (channels) listener.reply(`${ESC}]${code};rgb:${channels.join("/")}${ESC}\\`);
      });
    }
  }

  get takesPastes(): boolean {
    return this.terminal.modes.bracketedPasteMode;
  }

  /** After a user's input, xterm.js draws the next output at once, and not from a timer. */
  expectEcho(): void {
    this.terminal.input("", true);
  }

  /** Plain text, without the first lines that the rest would push out of the scrollback. Nothing may await drawing. */
  whatLastsOf(text: string): string {
    const { rows } = this.terminal;
    if (this.unfinished || this.hasRegion) return text;
    // The cursor may need one screen of lines to reach the bottom, and another to scroll those away.
    let start = text.length;
    for (let lines = TERMINAL_LIMITS.scrollbackLines + 2 * rows; lines > 0 && start > 0; lines--)
      start = text.lastIndexOf("\r\n", start - 1);
    return text.slice(Math.max(start, 0));
  }

  write(data: string, onDrawn: () => void): void {
    this.terminal.write(data, () => {
      const recent = this.unfinished + data.slice(-LONGEST_SEQUENCE);
      const start = recent.lastIndexOf(ESC);
      const cut = start >= 0 && recent.length - start < LONGEST_SEQUENCE;
      this.unfinished = cut && UNFINISHED.test(recent.slice(start + 1)) ? recent.slice(start) : "";
      onDrawn();
    });
  }

  /** Returns whether the size changed. */
  show({ cols, rows, colours }: TerminalLook): boolean {
    this.colours = colours ?? this.colours;
    if (cols === this.terminal.cols && rows === this.terminal.rows) return false;
    this.terminal.resize(cols, rows);
    return true;
  }

  snapshot(scrollback?: number): TerminalScreen {
    const { cols, rows } = this.terminal;
    // The serializer would paint the alternate screen with the colours that the cursor has now.
    const cells = this.serializer
      .serialize({ scrollback })
      .replace(ALTERNATE_SCREEN, `${ESC}[0m${ALTERNATE_SCREEN}`);
    return { cols, rows, data: cells + this.remainingModes() + this.unfinished };
  }

  /** The scrollback and what is showing, with wrapped lines joined. */
  text(lastLines?: number): string {
    const { normal, active } = this.terminal.buffer;
    const lines: string[] = [];
    for (const buffer of active.type === "normal" ? [normal] : [normal, active]) {
      for (let row = 0; row < buffer.length; row++) {
        const line = buffer.getLine(row);
        const start = line?.isWrapped ? (lines.pop() ?? "") : "";
        lines.push(start + (line?.translateToString(true) ?? ""));
      }
      while (lines.at(-1)?.trim() === "") lines.pop();
    }
    return lines
      .slice(lastLines === undefined ? 0 : -lastLines)
      .map((line) => line.trimEnd())
      .join("\n");
  }

  dispose(): void {
    this.terminal.dispose();
  }

  private get core(): Core {
    return (this.terminal as Terminal & { _core: Core })._core;
  }

  /** Only some of the rows scroll. */
  private get hasRegion(): boolean {
    const { scrollTop, scrollBottom } = this.core.buffer;
    return scrollTop > 0 || scrollBottom < this.terminal.rows - 1;
  }

  private remainingModes(): string {
    const { buffer, coreMouseService, coreService } = this.core;
    const { cols, modes } = this.terminal;
    const { cursorX, cursorY } = this.terminal.buffer.active;
    const { cursorStyle, cursorBlink } = coreService.decPrivateModes;
    const { hasRegion } = this;
    const row = cursorY - (modes.originMode ? buffer.scrollTop : 0);
    return [
      hasRegion && `${ESC}[${buffer.scrollTop + 1};${buffer.scrollBottom + 1}r`,
      // No sequence puts the cursor past the last column, where writing has already left it.
      (hasRegion || cursorX < cols) && `${ESC}[${row + 1};${cursorX + 1}H`,
      coreService.isCursorHidden && `${ESC}[?25l`,
      cursorStyle && `${ESC}[${CURSOR_STYLES[cursorStyle] - (cursorBlink ? 1 : 0)} q`,
      MOUSE_ENCODINGS[coreMouseService.activeEncoding],
    ]
      .filter(Boolean)
      .join("");
  }
}
