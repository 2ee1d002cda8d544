import { access, constants } from "node:fs/promises";
import { KEEPER_VERSION } from "@trestle/keeper/protocol";
import type { Check } from "@trestle/protocol/environment";
import { messageOf } from "@trestle/protocol/refusal";
import { SHELL_PROVIDER } from "@trestle/protocol/shell-provider";
import { errorCode, expandHome } from "@trestle/system/files";
import type { HomePaths } from "@trestle/system/home";
import { findKeeper } from "@trestle/system/keeper";
import which from "which";
import { defineProviders } from "../../agents/providers/presets.ts";
import { programOf } from "../../agents/providers/terminal-command.ts";
import { Config } from "../../platform/config.ts";
import { runProgram } from "../../platform/run-program.ts";
import { openSqlite } from "../../platform/sqlite.ts";
import { SandboxMissing } from "../../runtime/sandbox/tools.ts";
import { SearchPath } from "../../runtime/search-path.ts";
import { editorAdvice, findEditor } from "../editor/editor.ts";
import { trySandbox } from "./sandbox-trial.ts";

const REINSTALL =
  "Install Trestle's packages again, with this version of Node and with optional dependencies.";

// It brought `git merge-tree --write-tree`.
const OLDEST_GIT = "2.38";

/** What this machine has and lacks. It changes nothing, and needs no running bridge. */
export async function examine(paths: HomePaths): Promise<Check[]> {
  const essentials = await Promise.all([
    check("Node", "Install Node 20.19 or later.", nodeVersion),
    check("Git", `Install git ${OLDEST_GIT} or later, and put it on the PATH.`, gitVersion),
    check("SQLite", REINSTALL, sqliteVersion),
    check("Home", "Make it yours to write to, or choose another with --home.", () => homeState(paths)),
    check("Terminals", REINSTALL, terminalSupport),
    check("Keeper", 'Run "trestle stop --all", which ends its terminals.', () => keeperState(paths)),
  ]);
  const config = await check(
    "Config",
    "Correct the file, or move it away.",
    () => new Config(paths.config).warnings().join("\n") || paths.config,
  );
  return [...essentials, config, ...(config.status === "ok" ? await programs(new Config(paths.config)) : [])];
}

async function check(name: string, fix: string, look: () => string | Promise<string>): Promise<Check> {
  try {
    return { name, status: "ok", detail: await look(), fix: null };
  } catch (error) {
    return { name, status: "problem", detail: messageOf(error), fix };
  }
}

function nodeVersion(): string {
  if (process.versions.node.localeCompare("20.19", "en", { numeric: true }) < 0)
    throw new Error(`${process.version} is too old`);
  return process.version;
}

async function gitVersion(): Promise<string> {
  const { code, started, output } = await runProgram("git", ["--version"]);
  if (code !== 0) throw new Error(started ? output : "not found");
  const version = /\d+\.\d+/.exec(output)?.[0] ?? "0";
  if (version.localeCompare(OLDEST_GIT, "en", { numeric: true }) < 0) throw new Error(`${output} is too old`);
  return `${output} (the oldest that works is ${OLDEST_GIT})`;
}

function sqliteVersion(): string {
  const database = openSqlite(":memory:");
  const version = database.prepare("SELECT sqlite_version()").pluck().get();
  database.close();
  return String(version);
}

async function homeState({ root }: HomePaths): Promise<string> {
  try {
    await access(root, constants.W_OK);
    return root;
  } catch (error) {
    if (errorCode(error) !== "ENOENT") throw error;
    return `${root} (made at the first start)`;
  }
}

async function terminalSupport(): Promise<string> {
  const { spawn } = await import("@lydell/node-pty");
  const probe = spawn("/bin/sh", ["-c", ":"], {});
  await new Promise((resolve) => probe.onExit(resolve));
  return "a pty can be opened";
}

async function keeperState(paths: HomePaths): Promise<string> {
  const keeper = await findKeeper(paths, "keeper");
  keeper?.socket.destroy();
  if (!keeper) return "not running; it starts with the first terminal";
  if (keeper.version !== KEEPER_VERSION)
    throw new Error(`process ${keeper.pid} is from another version of Trestle`);
  return `running as process ${keeper.pid}`;
}

/** Trestle works without one, so its lack is no problem. */
function sandboxState(path: string): Promise<Check> {
  const name = "Sandbox";
  return trySandbox(path).then(
    () => ({
      name,
      status: "ok",
      detail: "a trial kept a program from reading and writing outside it",
      fix: null,
    }),
    (error: unknown) => {
      const { reason = messageOf(error), fix = REINSTALL } = error instanceof SandboxMissing ? error : {};
      return { name, status: "missing", detail: reason, fix };
    },
  );
}

async function programs(config: Config): Promise<Check[]> {
  const searchPath = new SearchPath(config);
  const path = await searchPath.value();
  const optional = (name: string, found: string | null | undefined, fix: string): Check =>
    found
      ? { name, status: "ok", detail: found, fix: null }
      : { name, status: "missing", detail: "not found", fix };
  const agents = defineProviders(config.current.providers).map(async (definition) => {
    const program = programOf(definition);
    const found = await which(expandHome(program), { path: definition.env?.PATH ?? path, nothrow: true });
    const fix =
      definition.key === SHELL_PROVIDER
        ? "Set SHELL to a shell that is installed."
        : (definition.install ??
          `Install ${program}, or add its folder to "extra_path_dirs" in config.json.`);
    return optional(definition.label, found, fix);
  });
  const editor = await findEditor(config, searchPath);
  return [
    await sandboxState(path),
    optional("Editor", editor?.join(" "), editorAdvice(config)),
    ...(await Promise.all(agents)),
  ];
}
