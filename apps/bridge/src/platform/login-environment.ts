import { delimiter } from "node:path";
import { runProgram } from "./run-program.ts";

const DEADLINE_MS = 10_000;
const MARK = "trestle-environment";
/** They describe that one shell, or say which bridge to talk to. */
const NOT_PASSED_ON = /^(_|PWD|OLDPWD|SHLVL|PS\d|TERM|COLUMNS|LINES|TRESTLE_\w+)$/;
const SYSTEM_FOLDER = /^\/(usr|s?bin|snap|opt\/homebrew)(\/|$)/;

let asked: Promise<NodeJS.ProcessEnv> | undefined;

/**
 * What the user's own terminal has and the bridge lacks, to lay over the bridge's variables. A service or a desktop
 * launcher inherits few of them. `PATH` has the login shell's folders in its order.
 */
export function loginVariables(): Promise<NodeJS.ProcessEnv> {
  asked ??= askLoginShell();
  return asked;
}

/** The user or an installer may have changed the shell's profile since it was asked. */
export function forgetLoginVariables(): void {
  asked = undefined;
}

/** For a process that was started with them. */
export function skipLoginShell(): void {
  asked = Promise.resolve({});
}

async function askLoginShell(): Promise<NodeJS.ProcessEnv> {
  // Interactive, because version managers set themselves up in .bashrc and .zshrc. Detached, or the shell
  // would take over the bridge's terminal.
  const options = { deadlineMs: DEADLINE_MS, detached: true };
  const script = `echo ${MARK}; /usr/bin/env -0`;
  const { stdout } = await runProgram(process.env.SHELL || "/bin/sh", ["-ilc", script], options);
  // A profile may print before the list, and a logout script after it.
  const entries = (stdout.toString().split(`${MARK}\n`)[1] ?? "").split("\0").slice(0, -1);
  const all = new Map(
    entries.map((entry) => [entry.split("=", 1)[0] ?? "", entry.slice(entry.indexOf("=") + 1)]),
  );
  const added = [...all].filter(([name]) => !NOT_PASSED_ON.test(name) && process.env[name] === undefined);
  return { ...Object.fromEntries(added), PATH: joinPaths(all.get("PATH") ?? "", process.env.PATH ?? "") };
}

/** A folder that the user put on the bridge's own PATH, as with "nvm use", stays ahead of the login shell's. */
function joinPaths(...paths: [login: string, inherited: string]): string {
  // A relative entry would find programs in whichever repository a thread runs in.
  const [login = [], inherited = []] = paths.map((path) =>
    path.split(delimiter).filter((folder) => folder.startsWith("/")),
  );
  const chosen = inherited.filter((folder) => !login.includes(folder) && !SYSTEM_FOLDER.test(folder));
  return [...new Set([...chosen, ...login, ...inherited])].join(delimiter);
}
