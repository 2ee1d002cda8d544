import { setTimeout as delay } from "node:timers/promises";
import { KiB } from "@trestle/protocol/limits";
import type { TerminalLook } from "@trestle/protocol/terminal";
import { Pty } from "@trestle/system/pty";
import type { Held, Sign, Spawn, TerminalReport } from "../protocol.ts";
import { Flood } from "./flood.ts";
import { Screen } from "./screen.ts";
import type { Viewer } from "./viewer.ts";

const PAUSE_ABOVE = 64 * KiB;
const RESUME_BELOW = 16 * KiB;
const ECHO_MS = 300;
const REPORT_EVERY_MS = 100;
// Agents take an Enter that comes hard on the heels of other text for part of a paste.
const ENTER_DELAY_MS = 150;

/** A program, its screen and whoever is watching. */
export class KeptTerminal {
  readonly screen: Screen;
  readonly pty: Pty;
  readonly viewers = new Set<Viewer>();
  private readonly held: Held;
  private readonly exited: Promise<void>;
  private readonly signs = new Set<Sign>();
  private readonly flood = new Flood((data, isPlain) =>
    this.draw(isPlain && this.undrawn === 0 ? this.screen.whatLastsOf(data) : data),
  );
  private undrawn = 0;
  private echoUntil = 0;
  private reportTimer: NodeJS.Timeout | undefined;

  constructor(
    spawn: Spawn,
    private readonly report: (report: TerminalReport) => void,
  ) {
    this.held = { id: spawn.id, program: "", exitCode: null };
    this.screen = new Screen(spawn.look, {
      reply: (data) => this.reply(data),
      attention: () => this.note("attention"),
    });
    this.pty = new Pty(spawn, (data) => this.flood.add(data));
    this.exited = this.pty.exitCode.then(async (exitCode) => {
      this.flood.flush();
      await new Promise<void>((drawn) => this.screen.write("", drawn));
      this.held.exitCode = exitCode;
      report({ type: "exit", id: spawn.id, exitCode });
    });
  }

  describe(): Held {
    return this.held;
  }

  type(data: string): void {
    this.echoUntil = data.includes("\r") ? 0 : Date.now() + ECHO_MS;
    this.screen.expectEcho();
    this.pty.write(data);
  }

  async submit(text: string): Promise<void> {
    this.type(this.screen.takesPastes ? `\x1b[200~${text.replaceAll("\n", "\r")}\x1b[201~` : text);
    await delay(ENTER_DELAY_MS);
    this.type("\r");
  }

  show(look: TerminalLook): void {
    if (!this.screen.show(look)) return;
    this.echoUntil = Date.now() + ECHO_MS;
    this.pty.resize(look);
    for (const viewer of this.viewers) viewer.resize(look);
  }

  async end(): Promise<void> {
    if (this.held.exitCode === null) await this.pty.hangUp();
    await this.exited;
  }

  dispose(): void {
    clearTimeout(this.reportTimer);
    for (const viewer of this.viewers) viewer.dispose();
    this.screen.dispose();
  }

  private draw(data: string): void {
    if (data === "") return;
    this.undrawn += data.length;
    if (this.undrawn > PAUSE_ABOVE) this.pty.setPaused(true);
    // Viewers get it only once it is on the screen, so that a snapshot and the output after it join exactly.
    this.screen.write(data, () => {
      this.undrawn -= data.length;
      if (this.undrawn < RESUME_BELOW) this.pty.setPaused(false);
      for (const viewer of this.viewers) viewer.output(data);
      this.note("output");
    });
  }

  private reply(data: string): void {
    try {
      this.pty.write(data);
    } catch {
      // The program asks without reading the answers.
    }
  }

  private note(sign: Sign): void {
    if (Date.now() >= this.echoUntil) this.signs.add(sign);
    this.reportTimer ??= setTimeout(() => this.reportChanges(), REPORT_EVERY_MS);
  }

  private reportChanges(): void {
    const { id } = this.held;
    const { program } = this.pty;
    this.reportTimer = undefined;
    for (const sign of this.signs) this.report({ type: "sign", id, sign });
    this.signs.clear();
    if (program === "" || program === this.held.program) return;
    this.held.program = program;
    this.report({ type: "program", id, program });
  }
}
