import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { homedir, userInfo } from "node:os";
import { dirname, join, resolve } from "node:path";
import { SshDestination } from "@trestle/protocol/ssh";
import { expandHome } from "@trestle/system/files";
import { glob } from "tinyglobby";

const configFile = (): string => join(homedir(), ".ssh", "config");

/** OpenSSH looks in the account's home folder, whatever HOME says. */
export const configFlags = (): string[] =>
  homedir() !== userInfo().homedir && existsSync(configFile()) ? ["-F", configFile()] : [];

/** The hosts that the user's config names, in the files that it includes too. Patterns are left out. */
export async function listHosts(): Promise<string[]> {
  const hosts = new Set<string>();
  const files = new Set([configFile()]);
  for (const file of files) {
    const text = await readFile(file, "utf8").catch(() => "");
    for (const [, keyword = "", rest = ""] of text.matchAll(/^\s*(host|include)[ \t=]+([^#\r\n]*)/gim)) {
      const words = [...rest.matchAll(/"([^"]*)"|\S+/g)].map(([bare, quoted]) => quoted ?? bare);
      if (keyword.toLowerCase() === "host") for (const word of words) hosts.add(word);
      else {
        const patterns = words.map((word) => resolve(dirname(configFile()), expandHome(word)));
        const options = { absolute: true, expandDirectories: false, cwd: dirname(configFile()) };
        for (const included of (await glob(patterns, options)).sort()) files.add(included);
      }
    }
  }
  return [...hosts].filter((host) => SshDestination.safeParse(host).success);
}
