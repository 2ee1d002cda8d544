import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { satisfies } from "semver";
import { CLI, ROOT } from "./bridge.ts";

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

/** A plugin author's terminal, outside the checkout, with `trestle`, Node and npm on its PATH. */
export function authorShell(bridge) {
  const bin = bridge.writeFolder("bin", { trestle: `#!/bin/sh\nexec node "${CLI}" "$@"\n` });
  chmodSync(join(bin, "trestle"), 0o755);
  const PATH = `${bin}:${dirname(process.execPath)}:${bridge.env.PATH}`;
  const env = {
    ...bridge.env,
    PATH,
    NO_COLOR: "1",
    npm_config_offline: "true",
    npm_config_update_notifier: "false",
  };
  const background = [];
  const start = (line, more) => execa("sh", ["-c", line], { cwd: shell.cwd, env, extendEnv: false, ...more });
  const shell = {
    cwd: bridge.userHome,
    /** Rejects with the output if a line fails. */
    async run(...lines) {
      for (const line of lines) {
        if (line.startsWith("cd ")) shell.cwd = join(shell.cwd, line.slice(3));
        else if (line === "npm install") await installOffline(shell.cwd, start);
        else if (line === "npm run dev")
          await watch(start(line, { detached: true, reject: false }), background);
        else await start(line);
      }
    },
    edit(path, before, after) {
      const text = readFileSync(join(shell.cwd, path), "utf8");
      if (!text.includes(before)) throw new Error(`${path} does not hold ${before}`);
      writeFileSync(
        join(shell.cwd, path),
        text.replace(before, () => after),
      );
    },
    async stopWatching() {
      for (const watcher of background.splice(0)) {
        if (watcher.exitCode === null) process.kill(-watcher.pid, "SIGKILL");
        await watcher;
      }
    },
  };
  return shell;
}

/** Resolves once each of its halves has been built, since only then is each being watched. */
function watch(watcher, background) {
  background.push(watcher);
  return new Promise((resolve, reject) => {
    let output = "";
    watcher.stdout.on("data", (chunk) => {
      output += chunk;
      const [halves, built] = [/building \w+ environment/g, /built in/g].map(
        (line) => output.match(line)?.length,
      );
      if (built >= halves) resolve();
    });
    watcher.then(({ stderr }) => reject(new Error(`The watcher ended: ${stderr}`)));
  });
}

/**
 * The tests have no registry. The SDK is installed from its archive as it would be, and each other package is
 * linked to the checkout's copy, which must be in the range that the template asks for.
 */
async function installOffline(folder, start) {
  const file = join(folder, "package.json");
  const original = readFileSync(file, "utf8");
  const manifest = JSON.parse(original);
  for (const [name, range] of Object.entries(manifest.devDependencies)) {
    if (range.startsWith("file:")) continue;
    const copy = join(ROOT, "node_modules", name);
    const { version } = readJson(join(copy, "package.json"));
    if (!satisfies(version, range))
      throw new Error(`A template asks for ${name} ${range}, and we test ${version}.`);
    manifest.devDependencies[name] = `file:${copy}`;
  }
  writeFileSync(file, JSON.stringify(manifest));
  await start("npm install --ignore-scripts --no-audit --no-package-lock");
  writeFileSync(file, original);
}
