import { spawn } from "node:child_process";
import { once } from "node:events";
import { basename } from "node:path";
import { splitCommandLine } from "@trestle/protocol/command-line";
import { Refusal } from "@trestle/protocol/refusal";
import type { Terminal } from "@trestle/protocol/terminal";
import { expandHome } from "@trestle/system/files";
import which from "which";
import type { Config } from "../../platform/config.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { SearchPath } from "../../runtime/search-path.ts";
import type { Terminals } from "../../runtime/terminals/terminals.ts";

const USUAL_EDITORS = ["code", "cursor", "zed", "windsurf", "codium", "subl", "idea"];
const TERMINAL_EDITOR = /^(n?vim?|hx|helix|kak|micro|nano)$/;

/** The user's own editor, on the bridge's machine. */
export class Editor {
  constructor(
    private readonly config: Config,
    private readonly searchPath: SearchPath,
    private readonly terminals: Terminals,
    private readonly threads: Threads,
  ) {}

  /** Opens the thread's folder. An editor that needs a terminal gets a tab. */
  async open(threadId: string): Promise<{ editor: string; terminal: Terminal | null }> {
    const { cwd } = this.threads.requireOpen(threadId);
    const [program, ...args] = (await findEditor(this.config, this.searchPath)) ?? [];
    if (!program) throw new Refusal("PRECONDITION_FAILED", editorAdvice(this.config));
    const editor = basename(program);
    if (TERMINAL_EDITOR.test(editor) || args.includes("-nw")) {
      const argv = [program, ...args, cwd];
      return {
        editor,
        terminal: await this.terminals.open({ threadId, purpose: "command", label: editor, argv }),
      };
    }
    // Without the thread's variables: the user's editor must not end when the thread is archived.
    const env = await this.searchPath.environment();
    const child = spawn(program, [...args, cwd], { env, detached: true, stdio: "ignore" });
    await once(child, "spawn");
    child.unref();
    return { editor, terminal: null };
  }
}

/** The first that is installed, as an argument array. The setting, if there is one, is the only candidate. */
export async function findEditor(config: Config, searchPath: SearchPath): Promise<string[] | null> {
  const { editor } = config.reload();
  const path = await searchPath.value();
  for (const line of editor ? [editor] : [...USUAL_EDITORS, process.env.VISUAL, process.env.EDITOR]) {
    const [name, ...args] = splitCommandLine(line ?? "");
    const program = name && (await which(expandHome(name), { path, nothrow: true }));
    if (program) return [program, ...args];
  }
  return null;
}

export function editorAdvice(config: Config): string {
  const missing = config.current.editor
    ? `"${config.current.editor}" was not found`
    : "Trestle knows of no editor here";
  return `${missing}. Set "editor" in ${config.path} to your editor's command, such as "code" or "nvim".`;
}
