import { delimiter } from "node:path";
import { expandHome } from "@trestle/system/files";
import type { Config } from "../platform/config.ts";
import { runProgram } from "../platform/run-program.ts";

const USUAL_FOLDERS = ["~/.local/bin", "~/.cargo/bin", "~/go/bin", "/opt/homebrew/bin", "/usr/local/bin"];
const LOGIN_SHELL_DEADLINE_MS = 4000;
const MARK = "trestle-path";

/** The PATH for everything that the bridge starts. A service or a desktop launcher inherits a much poorer one. */
export class SearchPath {
  private loginPath: Promise<string> | undefined;

  constructor(private readonly config: Config) {}

  async value(): Promise<string> {
    this.loginPath ??= askLoginShell();
    const inherited = [process.env.PATH ?? "", await this.loginPath].flatMap((path) => path.split(delimiter));
    const folders = [...this.config.current.extra_path_dirs, ...USUAL_FOLDERS, ...inherited].map(expandHome);
    // A relative entry would find programs in whichever repository a thread runs in.
    return [...new Set(folders.filter((folder) => folder.startsWith("/")))].join(delimiter);
  }

  /** An installer may have changed the shell's profile since it was asked. */
  refresh(): void {
    this.loginPath = undefined;
  }
}

async function askLoginShell(): Promise<string> {
  // Interactive, because version managers set themselves up in .bashrc and .zshrc. Detached, or the shell
  // would take over the bridge's terminal.
  const options = { deadlineMs: LOGIN_SHELL_DEADLINE_MS, detached: true };
  const shell = process.env.SHELL || "/bin/sh";
  const { stdout } = await runProgram(shell, ["-ilc", `echo ${MARK}; printenv PATH`], options);
  return new RegExp(`${MARK}\n(.*)`).exec(stdout.toString())?.[1] ?? "";
}
