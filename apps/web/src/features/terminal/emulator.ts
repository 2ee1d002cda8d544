import { textScale } from "../../workbench/appearance.ts";
import "./emulator.css";
import { TERMINAL_LIMITS } from "@trestle/protocol/limits";
import type { TerminalEvent, TerminalLook } from "@trestle/protocol/terminal";
import { FitAddon } from "@xterm/addon-fit";
import { SearchAddon } from "@xterm/addon-search";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { type IFunctionIdentifier, type ILinkHandler, Terminal } from "@xterm/xterm";
import { copyText } from "../../ui/browser.ts";
import { isTouch } from "../../ui/media.ts";
import { attempt } from "../../ui/toasts.tsx";
import { IS_APPLE } from "../../workbench/bindings.ts";
import { commandFor } from "../../workbench/keybindings.ts";
import { type Colours, readColours } from "./colours.ts";
import { scrollOnSwipe } from "./swipe.ts";
import type { TouchKey } from "./touch-keys.ts";

// This makes IBM Plex Mono 8 px wide. WebGL rounds a cell down to whole pixels, which crowds the letters at 13.
const FONT_SIZE = 13.35;
/** A full reset leaves a hidden cursor hidden. */
const RESET = "\x1bc\x1b[?25h";

/** What programs ask a terminal: its kind, its cursor and its modes. */
const QUESTIONS: IFunctionIdentifier[] = [
  { final: "c" },
  { prefix: ">", final: "c" },
  { final: "n" },
  { prefix: "?", final: "n" },
  { intermediates: "$", final: "p" },
  { prefix: "?", intermediates: "$", final: "p" },
];
const COLOUR_COMMANDS = [4, 10, 11, 12];

/** Cells are measured once, so the font must be there first. Without it, the fallback is measured. */
export function loadFont(frame: HTMLElement): Promise<unknown> {
  const font = `${FONT_SIZE * textScale()}px ${getComputedStyle(frame).fontFamily}`;
  return Promise.allSettled([document.fonts.load(font), document.fonts.load(`bold ${font}`)]);
}

/** xterm.js, as a window onto a screen that the keeper holds. */
export class Emulator {
  readonly search = new SearchAddon();
  /** It has chosen how to draw, which decides how wide a cell is. */
  readonly settled: Promise<void>;
  colours: Colours;
  private readonly xterm: Terminal;
  private readonly fit = new FitAddon();
  private disposed = false;

  constructor(
    readonly frame: HTMLElement,
    onFind: () => void,
  ) {
    const links = linkHandler(frame);
    this.colours = readColours(frame);
    this.xterm = new Terminal({
      allowProposedApi: true,
      fontFamily: getComputedStyle(frame).fontFamily,
      fontSize: FONT_SIZE * textScale(),
      linkHandler: links,
      logLevel: "off",
      macOptionClickForcesSelection: true,
      minimumContrastRatio: 4.5,
      scrollback: TERMINAL_LIMITS.scrollbackLines,
      theme: this.colours.theme,
    });
    const webLinks = new WebLinksAddon(links.activate, links);
    for (const addon of [this.fit, this.search, new Unicode11Addon(), webLinks]) this.xterm.loadAddon(addon);
    this.xterm.unicode.activeVersion = "11";
    this.xterm.attachCustomKeyEventHandler((event) => !this.takeShortcut(event, onFind));
    this.leaveQuestionsToKeeper();
    this.xterm.open(frame);
    scrollOnSwipe(this.xterm, frame);
    this.xterm.onCursorMove(() => this.xterm.options.disableStdin && this.keepCursorInFrame());
    // Without WebGL, xterm.js goes on drawing with the DOM.
    this.settled = this.useWebGl().catch(() => {});
  }

  get hasFocus(): boolean {
    return this.frame.contains(document.activeElement);
  }

  /** The size that would fill the frame. Undefined while the frame is not laid out. */
  look(): TerminalLook | undefined {
    const room = this.disposed ? undefined : this.fit.proposeDimensions();
    if (!room?.cols || !room.rows || this.frame.offsetHeight === 0) return undefined;
    const { foreground, background } = this.colours.theme;
    return {
      cols: Math.min(room.cols, TERMINAL_LIMITS.cols),
      rows: Math.min(room.rows, TERMINAL_LIMITS.rows),
      colours: { foreground, background },
    };
  }

  draw(event: TerminalEvent, onDrawn: () => void): void {
    // Writes are queued, and a new size must wait its turn among them.
    if (event.type !== "output") this.xterm.write("", () => this.xterm.resize(event.cols, event.rows));
    if (event.type !== "resize")
      this.xterm.write((event.type === "screen" ? RESET : "") + event.data, onDrawn);
  }

  onInput(listener: (data: string) => void): void {
    this.xterm.onData(listener);
    // The oldest way to report the mouse sends raw bytes, and only those below 128 survive as text.
    this.xterm.onBinary((data) => /^\p{ASCII}*$/u.test(data) && listener(data));
  }

  onSelection(listener: (hasSelection: boolean) => void): void {
    this.xterm.onSelectionChange(() => listener(this.xterm.hasSelection()));
  }

  takeSelection(): string {
    const text = this.xterm.getSelection();
    this.xterm.clearSelection();
    return text;
  }

  press(key: TouchKey): void {
    const arrow = this.xterm.modes.applicationCursorKeysMode ? "\x1bO" : "\x1b[";
    const arrows = { "↑": `${arrow}A`, "↓": `${arrow}B`, "→": `${arrow}C`, "←": `${arrow}D` };
    this.xterm.input({ Esc: "\x1b", Tab: "\t", "Ctrl+C": "\x03", ...arrows }[key]);
  }

  /** Returns whether they changed. */
  readColours(): boolean {
    const colours = readColours(this.frame);
    if (JSON.stringify(colours) === JSON.stringify(this.colours)) return false;
    this.colours = colours;
    this.xterm.options.theme = colours.theme;
    return true;
  }

  setReadOnly(readOnly: boolean): void {
    this.xterm.options.disableStdin = readOnly;
  }

  setScreenReader(enabled: boolean): void {
    this.xterm.options.screenReaderMode = enabled;
  }

  focus(): void {
    this.xterm.focus();
  }

  dispose(): void {
    this.disposed = true;
    this.xterm.dispose();
  }

  /** For a guest, whose window may be shorter than the terminal. */
  private keepCursorInFrame(): void {
    const { buffer, element, rows } = this.xterm;
    const cursorBottom = ((buffer.active.cursorY + 1) / rows) * (element?.offsetHeight ?? 0);
    this.frame.scrollTop = cursorBottom - this.frame.clientHeight;
  }

  /** Outside macOS these take Shift, since Ctrl with a letter belongs to the program. */
  private takeShortcut(event: KeyboardEvent, onFind: () => void): boolean {
    // The app's other keys yield to the program, but the way out of a terminal must always work.
    if (/^(terminal|pane)\./.test(commandFor(event)?.id ?? "")) return true;
    if (event.altKey || !(IS_APPLE ? event.metaKey : event.ctrlKey && event.shiftKey)) return false;
    const copy = (): unknown =>
      this.xterm.hasSelection() && attempt("Could not copy", () => copyText(this.xterm.getSelection()));
    const action = { c: copy, f: onFind }[event.key.toLowerCase()];
    if (!action) return false;
    event.preventDefault();
    if (event.type === "keydown") action();
    return true;
  }

  /** The keeper has answered already. A second answer would reach the program as typing. */
  private leaveQuestionsToKeeper(): void {
    const { parser } = this.xterm;
    for (const question of QUESTIONS) parser.registerCsiHandler(question, () => true);
    parser.registerDcsHandler({ intermediates: "$", final: "q" }, () => true);
    for (const command of COLOUR_COMMANDS) parser.registerOscHandler(command, (data) => data.includes("?"));
  }

  private async useWebGl(): Promise<void> {
    if (!hasFastWebGl()) return;
    const { WebglAddon } = await import("@xterm/addon-webgl");
    if (this.disposed) return;
    const addon = new WebglAddon();
    addon.onContextLoss(() => addon.dispose());
    this.xterm.loadAddon(addon);
  }
}

let fastWebGl: boolean | undefined;

/** WebGL in software is slower than the DOM. */
function hasFastWebGl(): boolean {
  if (fastWebGl !== undefined) return fastWebGl;
  const gl = document.createElement("canvas").getContext("webgl2", { failIfMajorPerformanceCaveat: true });
  const names = gl?.getExtension("WEBGL_debug_renderer_info");
  const renderer = names ? String(gl?.getParameter(names.UNMASKED_RENDERER_WEBGL)) : "";
  fastWebGl = gl !== null && !/swiftshader|llvmpipe/i.test(renderer);
  gl?.getExtension("WEBGL_lose_context")?.loseContext();
  return fastWebGl;
}

/** A program chooses a link's text, so the tooltip shows where it leads. Only http and https links get here. */
function linkHandler(frame: HTMLElement) {
  return {
    activate(event: MouseEvent, url: string): void {
      if (event.ctrlKey || event.metaKey || isTouch()) window.open(url, "_blank", "noopener,noreferrer");
    },
    hover(_: MouseEvent, url: string): void {
      frame.title = `${url}\n${IS_APPLE ? "⌘" : "Ctrl"}+click to open`;
    },
    leave: (): void => frame.removeAttribute("title"),
  } satisfies ILinkHandler;
}
