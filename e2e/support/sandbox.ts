import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { texts } from "./agent.ts";
import { TEST_AGENT } from "./bridge.ts";
import { configureGit, write } from "./review.ts";

/** A server that counts its visits. `close` ends it. */
export async function startServer(...address) {
  const server = createServer((_, response) => response.end(`visit ${++served.visits}`));
  await once(server.listen(...(address.length > 0 ? address : [0, "127.0.0.1"])), "listening");
  const served = {
    visits: 0,
    port: server.address().port,
    close: () => server.close().closeAllConnections(),
  };
  return served;
}

/** Asks through the sandbox's proxy, as a program does for any host but its own loopback. */
export const viaProxy = ({ port }) => `curl --silent --fail --noproxy "" http://127.0.0.1:${port}/`;

/** A project and a thread of the test agent. `attempt` has that run a command, and gives `{ok, output}`. */
export async function startSandboxed(
  bridge,
  { files, mode = "sandboxed", project: given, ...settings } = {},
) {
  if (!given) configureGit(bridge);
  await bridge.api.plugins.disable.mutate({ id: "conflict-radar" });
  const project = given ?? (await bridge.addProject("app", files));
  const thread = await bridge.newThread(project, undefined, { mode, title: "Own", ...settings });
  const threadId = thread.id;
  const answer = async () => JSON.parse((await texts(bridge, thread, "agent")).at(-1));
  return {
    ...{ project, thread, threadId, answer },
    async attempt(command) {
      await bridge.send(thread, `try ${command}`);
      await bridge.settled(thread);
      return answer();
    },
    notices: async () => (await bridge.items(thread)).filter(({ type }) => type === "notice"),
    requests: () => bridge.api.conversation.requests.query({ threadId }),
    setMode: (next) => bridge.api.threads.configure.mutate({ threadId, mode: next }),
  };
}

/** Gives a bridge that has not started a machine with no bubblewrap, or with a script in its place. */
export function replaceBubblewrap(bridge, script) {
  const folder = join(bridge.folder, "programs");
  mkdirSync(folder);
  for (const name of readdirSync("/usr/bin").filter((each) => each !== "bwrap"))
    symlinkSync(join("/usr/bin", name), join(folder, name));
  if (script) write(folder, { bwrap: `#!/bin/sh\n${script}\n` }, { mode: 0o755 });
  bridge.env.PATH = folder;
  // A login shell sets the PATH anew.
  write(bridge.userHome, { ".profile": `PATH=${folder}\n` });
  return {
    restore: () => existsSync(join(folder, "bwrap")) || symlinkSync("/usr/bin/bwrap", join(folder, "bwrap")),
  };
}

/** For a bridge that has not started. The test agent then resumes its conversation on either side of a sandbox's wall. */
export function shareAgentState(bridge) {
  const state = bridge.writeFolder("state");
  bridge.writeConfig({
    providers: { test: { ...TEST_AGENT, env: { AGENT_STATE: state }, sandbox: { write: [state] } } },
  });
  return bridge;
}
