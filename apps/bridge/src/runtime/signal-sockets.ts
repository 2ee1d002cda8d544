import { once } from "node:events";
import { linkSync, rmSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { dirname } from "node:path";
import { LIMITS } from "@trestle/protocol/limits";
import { Changes } from "@trestle/system/changes";
import type { HomePaths } from "@trestle/system/home";
import { readLines } from "@trestle/system/lines";
import { secureSocketFolder, shortHash, socketPath } from "@trestle/system/sockets";

/** One letter, since a socket's path is as long as it may be. */
const PLUGINS_FOLDER = "p";

export const pluginsSocketFolder = (paths: HomePaths): string =>
  dirname(socketPath(paths, `${PLUGINS_FOLDER}/`));

export interface SignalLine {
  /** The thread whose socket it came on. */
  from: string;
  line: string;
  /** Tells the sender why it was refused. Hooks need not read this. */
  refuse(reason: string): void;
}

/** What `PLANEAI_SOCKET` names. Its lines carry no token, so each thread has its own, which tells who speaks. */
export class SignalSockets {
  readonly lines = new Changes<SignalLine>();
  private readonly servers = new Map<string, { server: Server; sockets: Set<Socket> }>();

  constructor(private readonly paths: HomePaths) {}

  pathOf(threadId: string): string {
    return socketPath(this.paths, shortHash(threadId));
  }

  /** Returns its path, which is the same after a restart. */
  async open(threadId: string): Promise<string> {
    const path = this.pathOf(threadId);
    if (this.servers.has(threadId)) return path;
    const sockets = new Set<Socket>();
    const server = createServer((socket) => {
      sockets.add(socket);
      socket.on("error", () => {}).on("close", () => sockets.delete(socket));
      const refuse = (error: string): void => {
        if (!socket.writableNeedDrain) socket.write(`${JSON.stringify({ error })}\n`);
      };
      readLines(socket, LIMITS.socketMessageBytes, (line) => {
        if (line.trim() !== "") this.lines.notify({ from: threadId, line: line.trim(), refuse });
      });
    });
    secureSocketFolder(path);
    rmSync(path, { force: true });
    this.servers.set(threadId, { server, sockets });
    await once(server.listen(path), "listening").catch((error: unknown) => {
      this.servers.delete(threadId);
      throw error;
    });
    return path;
  }

  /** A second name for an open one, in the only folder of sockets that plugins can see. */
  shareWithPlugins(threadId: string): string {
    const path = this.sharedPathOf(threadId);
    secureSocketFolder(path);
    rmSync(path, { force: true });
    linkSync(this.pathOf(threadId), path);
    return path;
  }

  close(threadId: string): void {
    rmSync(this.sharedPathOf(threadId), { force: true });
    const open = this.servers.get(threadId);
    this.servers.delete(threadId);
    open?.server.close();
    for (const socket of open?.sockets ?? []) socket.destroy();
  }

  closeAll(): void {
    for (const threadId of [...this.servers.keys()]) this.close(threadId);
  }

  private sharedPathOf(threadId: string): string {
    return socketPath(
      this.paths,
      `${PLUGINS_FOLDER}/${shortHash(threadId).slice(PLUGINS_FOLDER.length + 1)}`,
    );
  }
}
