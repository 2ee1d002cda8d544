/** Left by the terminal that the bridge was started in, and untrue of ours. */
const FOREIGN = /^(TMUX|TMUX_PANE|STY|WINDOW|WINDOWID|TERMCAP|COLUMNS|LINES|TERM_PROGRAM_VERSION)$/;

const shellProgram = (): string => process.env.SHELL || "/bin/sh";

/** A login shell on macOS only, as is the custom: elsewhere, /etc/profile would replace the PATH. */
export const userShell = (): string[] => [shellProgram(), ...(process.platform === "darwin" ? ["-l"] : [])];

/** The whole environment of a terminal's program. */
export function terminalEnvironment(id: string, variables: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return {
    LANG: process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8",
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !FOREIGN.test(name))),
    TERM: "xterm-256color",
    COLORTERM: "truecolor",
    TERM_PROGRAM: "trestle",
    ...variables,
    TRESTLE_TERMINAL_ID: id,
  };
}
