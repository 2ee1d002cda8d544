import { spawn } from "node:child_process";
import { writeSync } from "node:fs";
import { constants } from "node:os";
import type { TerminalSize } from "@trestle/protocol/terminal";
import { sendSignal } from "@trestle/system/process-table";

const NOT_FOUND = 127;

export interface Program {
  exitCode: Promise<number>;
  signal(name: NodeJS.Signals): void;
}

export function runWithPipes([program = "", ...args]: string[]): Program {
  const child = spawn(program, args, { stdio: "inherit" });
  const exitCode = new Promise<number>((resolve) => {
    child.on("exit", (code, signal) => resolve(signal ? 128 + constants.signals[signal] : (code ?? 1)));
    child.on("error", (error) => {
      writeSync(2, `${program} could not start in the sandbox: ${error.message}\n`);
      resolve(NOT_FOUND);
    });
  });
  return { exitCode, signal: (name) => void child.kill(name) };
}

/** A sandbox may not control the terminal outside it, so its program gets one of its own. */
export async function runInTerminal(argv: string[]): Promise<Program> {
  const { Pty } = await import("@trestle/system/pty");
  const { stdin, stdout } = process;
  const size = (): TerminalSize => ({ cols: stdout.columns, rows: stdout.rows });
  const pty = new Pty({ argv, cwd: process.cwd(), env: process.env, look: size() }, (text) =>
    stdout.write(text),
  );
  stdout.on("error", () => {}).on("resize", () => pty.resize(size()));
  stdin.setRawMode(true).setEncoding("utf8");
  stdin.on("error", () => {}).on("data", (text: string) => pty.write(text));
  return {
    exitCode: pty.exitCode,
    // Node reads the new size when it gets that signal itself.
    signal: (name) => sendSignal(name === "SIGWINCH" ? process.pid : -pty.pid, name),
  };
}
