import { delimiter } from "node:path";
import { expandHome } from "@trestle/system/files";
import type { Config } from "../platform/config.ts";
import { loginVariables } from "../platform/login-environment.ts";

const USUAL_FOLDERS = ["~/.local/bin", "~/.cargo/bin", "~/go/bin", "/opt/homebrew/bin", "/usr/local/bin"];

/** The PATH for everything that the bridge starts. */
export class SearchPath {
  constructor(private readonly config: Config) {}

  async value(): Promise<string> {
    const { PATH = "" } = await loginVariables();
    const folders = [...this.config.current.extra_path_dirs, ...PATH.split(delimiter), ...USUAL_FOLDERS].map(
      expandHome,
    );
    return [...new Set(folders.filter((folder) => folder.startsWith("/")))].join(delimiter);
  }

  /** The whole environment of a program that the user would otherwise start in their own terminal. */
  async environment(): Promise<NodeJS.ProcessEnv> {
    return { ...process.env, ...(await loginVariables()), PATH: await this.value() };
  }
}
