import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { TEST_AGENT } from "./bridge.ts";

const LAUNCHER = `#!/bin/sh\nexec "${TEST_AGENT.command}" "${TEST_AGENT.args[0]}"\n`;
const PLATFORM = `${process.platform}-${process.arch === "arm64" ? "aarch64" : "x86_64"}`;

/**
 * A local copy of the ACP registry and of npm's, for a bridge that has not started. Every package and archive in them
 * runs the scripted agent. `requests` has the paths that were asked for.
 */
export async function serveRegistries(bridge) {
  const requests = [];
  const files = new Map();
  const server = createServer((request, response) => {
    const path = decodeURIComponent(request.url);
    requests.push(path);
    response.writeHead(files.has(path) ? 200 : 404).end(files.get(path));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;

  const pack = (name, contents) => {
    const folder = bridge.writeFolder(join("packed", name, "package"), { ...contents, run: LAUNCHER });
    files.set(`/${name}.tgz`, execFileSync("tar", ["-czf", "-", "package"], { cwd: join(folder, "..") }));
    return `${url}/${name}.tgz`;
  };
  for (const [name, bin] of [
    ["@agentclientprotocol/codex-acp", "codex-acp"],
    ["quill-acp", "quill"],
  ]) {
    const manifest = { name, version: "1.0.0", bin: { [bin]: "run" } };
    const dist = { tarball: pack(bin, { "package.json": JSON.stringify(manifest) }) };
    files.set(
      `/${name}`,
      JSON.stringify({
        name,
        "dist-tags": { latest: "1.0.0" },
        versions: { "1.0.0": { ...manifest, dist } },
      }),
    );
  }
  const archive = pack("anvil", {});
  const sha256 = createHash("sha256").update(files.get("/anvil.tgz")).digest("hex");
  const binary = (more) => ({ binary: { [PLATFORM]: { archive, sha256, cmd: "./package/run", ...more } } });
  const distributions = {
    quill: { npx: { package: "quill-acp@1.0.0", args: ["--acp"], env: { QUILL_MODE: "calm" } } },
    anvil: binary(),
    tampered: binary({ sha256: "0".repeat(64) }),
    escaping: binary({ cmd: "../../run" }),
    missing: { npx: { package: "missing@1.0.0" } },
    optioned: { npx: { package: "--global" } },
  };
  const agents = Object.entries(distributions).map(([id, distribution]) => ({
    ...{ id, distribution, version: "1.0.0", description: "An agent for tests", unknown: true },
    name: id[0].toUpperCase() + id.slice(1),
  }));
  files.set("/registry.json", JSON.stringify({ agents: [...agents, { id: "../unreadable" }] }));

  // Only these two, since the folder that they are in may hold real agents.
  const tools = bridge.writeFolder("tools");
  symlinkSync(process.execPath, join(tools, "node"));
  symlinkSync(execFileSync("sh", ["-c", "command -v npm"], { encoding: "utf8" }).trim(), join(tools, "npm"));
  Object.assign(bridge.env, { npm_config_registry: url, npm_config_update_notifier: "false" });
  bridge.writeConfig({ agent_registry: `${url}/registry.json`, extra_path_dirs: [tools] });
  return { requests, close: () => server.close().closeAllConnections() };
}
