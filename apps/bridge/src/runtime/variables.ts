import { mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { quoteWord } from "@trestle/protocol/command-line";
import type { HomePaths } from "@trestle/system/home";
import writeFileAtomic from "write-file-atomic";
import type { Address } from "../platform/address.ts";
import { installedPath } from "../platform/installation.ts";
import type { Ports } from "./ports.ts";
import type { SearchPath } from "./search-path.ts";
import type { SignalSockets } from "./signal-sockets.ts";

/** The variables that a thread's programs are given, to lay over the bridge's own. Undefined removes one. */
export class ThreadVariables {
  private launcherFolder: string | undefined;

  constructor(
    private readonly address: Address,
    private readonly paths: HomePaths,
    private readonly ports: Ports,
    private readonly searchPath: SearchPath,
    private readonly signalSockets: SignalSockets,
  ) {}

  /** For what the user starts, where `trestle` acts as the owner. */
  async forOwner(threadId: string): Promise<NodeJS.ProcessEnv> {
    return {
      ...(await this.common(threadId)),
      TRESTLE_HOME: this.paths.root,
      TRESTLE_URL: undefined,
      TRESTLE_TOKEN: undefined,
      PLANEAI_SOCKET: undefined,
      PLANEAI_MCP_URL: undefined,
      PLANEAI_MCP_TOKEN: undefined,
    };
  }

  /** For an agent of any kind, where `trestle` acts as that agent. */
  async forAgent(threadId: string, token: string): Promise<NodeJS.ProcessEnv> {
    const variables = await this.ofAgent(threadId, token);
    await this.signalSockets.open(threadId);
    return variables;
  }

  /** The same, but its socket is not opened. */
  async ofAgent(threadId: string, token: string): Promise<NodeJS.ProcessEnv> {
    return {
      ...(await this.common(threadId)),
      TRESTLE_HOME: undefined,
      TRESTLE_URL: this.address.localUrl,
      TRESTLE_TOKEN: token,
      PLANEAI_MCP_URL: `${this.address.localUrl}/mcp`,
      PLANEAI_MCP_TOKEN: token,
      PLANEAI_SOCKET: this.signalSockets.pathOf(threadId),
    };
  }

  /** A search path that also finds `trestle`, however Trestle was installed. */
  withLauncher(path: string): string {
    this.launcherFolder ??= writeLauncher(join(this.paths.root, "bin"));
    return path + delimiter + this.launcherFolder;
  }

  private async common(threadId: string): Promise<NodeJS.ProcessEnv> {
    return {
      PATH: this.withLauncher(await this.searchPath.value()),
      PLANEAI_SESSION_ID: threadId,
      TRESTLE_THREAD_ID: threadId,
      TRESTLE_PORT: String(await this.ports.of(threadId)),
    };
  }
}

function writeLauncher(folder: string): string {
  const command = [process.execPath, installedPath("apps/cli/dist/trestle.js")].map(quoteWord).join(" ");
  mkdirSync(folder, { recursive: true });
  writeFileAtomic.sync(join(folder, "trestle"), `#!/bin/sh\nexec ${command} "$@"\n`, {
    mode: 0o755,
    fsync: false,
  });
  return folder;
}
