import { RunFile } from "@trestle/protocol/run-file";
import { tunnelUrl } from "@trestle/protocol/socket";
import { readTextFile } from "@trestle/system/files";
import { HomePaths, resolveHome } from "@trestle/system/home";

export interface GlobalOptions {
  home?: string;
  url?: string;
  token?: string;
  on?: string;
  json?: boolean;
}

export interface Target {
  url: string;
  token: string;
  /** Set when the bridge was found through its home folder. */
  paths: HomePaths | null;
  /** Set when the calls go through one of that bridge's tunnels. */
  tunnel?: string;
}

export function findTarget(options: GlobalOptions): Target {
  const bridge = findBridge(options);
  if (options.on === undefined) return bridge;
  return { url: tunnelUrl(bridge.url, options.on), token: bridge.token, paths: null, tunnel: options.on };
}

/** Flags come before variables. Among variables a URL comes first, so that an agent's CLI acts as that agent. */
function findBridge(options: GlobalOptions): Target {
  const url = chosenUrl(options);
  if (url) {
    const token = options.token ?? process.env.TRESTLE_TOKEN;
    if (!token)
      throw new Error(
        'A URL needs a token: pass --token or set TRESTLE_TOKEN. "trestle access token" makes one.',
      );
    if (!/^https?:\/\//.test(url) || !URL.canParse(url))
      throw new Error(`"${url}" is not an http or https URL.`);
    return { url, token, paths: null };
  }
  const paths = new HomePaths(resolveHome(options.home));
  const running = readRunFile(paths);
  if (!running) throw notRunning(paths);
  return { url: running.url, token: options.token ?? running.token, paths };
}

/** The chosen home, if it is a local one whose bridge is not running. */
export function stoppedHome(options: GlobalOptions): HomePaths | null {
  const paths = new HomePaths(resolveHome(options.home));
  return chosenUrl(options) || options.on || readRunFile(paths) ? null : paths;
}

function chosenUrl(options: GlobalOptions): string | undefined {
  return options.url ?? (options.home ? undefined : process.env.TRESTLE_URL);
}

export function readRunFile(paths: HomePaths): RunFile | null {
  const text = readTextFile(paths.runFile);
  // A power cut can leave the file empty.
  const running = text ? RunFile.parse(JSON.parse(text)) : null;
  // After a kill the file is stale, and its port may be someone else's.
  return running && isAlive(running.pid) ? running : null;
}

export function notRunning(paths: HomePaths): Error {
  return new Error(`Trestle is not running on ${paths.root}. Start it with "trestle serve".`);
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
