import { spawn } from "node:child_process";
import { once } from "node:events";
import { basename } from "node:path";
import { splitCommandLine } from "@trestle/protocol/command-line";
import { Refusal } from "@trestle/protocol/refusal";
import type { Terminal } from "@trestle/protocol/terminal";
import { expandHome } from "@trestle/system/files";
import which from "which";
import type { Config } from "../../platform/config.ts";
import type { SearchPath } from "../../runtime/search-path.ts";
import type { Services } from "../../main/services.ts";

const USUAL_EDITORS = ["code", "cursor", "zed", "windsurf", "codium", "subl", "idea"];
const TERMINAL_EDITOR = /^(n?vim?|hx|helix|kak|micro|nano)$/;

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
  const missing = config.current.editor ? `"${config.current.editor}" was not found` : "No editor was found";
  return `${missing}. Set "editor" in ${config.path} to your editor's command, such as "code" or "nvim".`;
}

/** Opens the thread's folder on the bridge's machine. An editor that needs a terminal gets a tab. */
export async function openInEditor(
  services: Services,
  threadId: string,
): Promise<{ editor: string; terminal: Terminal | null }> {
  const { cwd } = services.threads.requireOpen(threadId);
  const [program, ...args] = (await findEditor(services.config, services.searchPath)) ?? [];
  if (!program) throw new Refusal("PRECONDITION_FAILED", editorAdvice(services.config));
  const editor = basename(program);
  if (TERMINAL_EDITOR.test(editor) || args.includes("-nw")) {
    const argv = [program, ...args, cwd];
    return {
      editor,
      terminal: await services.terminals.open({ threadId, purpose: "command", label: editor, argv }),
    };
  }
  // Without the thread's variables: the user's editor must not end when the thread is archived.
  const env = { ...process.env, PATH: await services.searchPath.value() };
  const child = spawn(program, [...args, cwd], { env, detached: true, stdio: "ignore" });
  await once(child, "spawn");
  child.unref();
  return { editor, terminal: null };
}
