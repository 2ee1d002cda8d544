import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pluginHandle } from "../support/plugins.ts";
import { sidecarHandle } from "../support/sidecars.ts";
import { http } from "../support/wire.ts";

const pick = (row, keys) => Object.fromEntries(keys.split(" ").map((key) => [key, row[key]]));

/** All that the recorded user stored, as the product tells it. */
export async function survey(bridge, { token, attachmentPath }) {
  const run = (...args) =>
    bridge.cli(["--json", "--token", token, ...args]).then(({ stdout }) => JSON.parse(stdout));
  const threads = [];
  for (const thread of await run("thread", "list", "--all")) {
    const [transcript, turns] = await Promise.all(
      ["transcript", "turns"].map((command) => run("thread", command, thread.id)),
    );
    threads.push({
      ...pick(thread, "id projectId title status mode branch cwd taskKey attemptId pinned landed"),
      transcript,
      turns,
    });
  }
  const sidecar = sidecarHandle(bridge, "sidecar");
  const projects = await run("project", "list");
  return {
    projects,
    grants: await run("project", "grants", projects[0].id),
    landingQueue: await run("land", "list"),
    prompts: await run("prompt", "list"),
    threads,
    tasks: await run("task", "list"),
    usage: await bridge.api.usage.since.query({ time: 0 }),
    search: await bridge.api.search.transcripts.query({ query: "cafe" }),
    attachment: (await http(bridge, "GET", attachmentPath, { token })).body,
    keybindings: readFileSync(join(bridge.home, "keybindings.json"), "utf8"),
    serverHalf: await pluginHandle(bridge, "server-half").call("stored"),
    sidecar: await sidecar.host("settings.get"),
  };
}
