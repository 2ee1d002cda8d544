import { randomUUID } from "node:crypto";
import { message } from "../support/bridge.ts";
import { writePlugin } from "../support/plugins.ts";

const SERVER = `method("version", () => require("./t3-plugin.json").version);`;
const SCHEMA = {
  type: "object",
  properties: { count: { type: "integer" }, key: { type: "string", format: "t3-secret" } },
};

export const pluginAt = (bridge, id, number) =>
  writePlugin(bridge, id, { version: `1.0.${number}`, server: SERVER, settingsSchema: SCHEMA });

/** The writes that the soak makes, each with a record of what was asked and what was acknowledged. */
export function createLedger(bridge, project, pick) {
  const asked = { send: [], task: [], thread: [], settings: [], install: [] };
  const acknowledged = (kind) => asked[kind].filter((entry) => entry.acknowledged);
  const requests = {
    send() {
      const { id } = pick(acknowledged("thread").slice(-2)).input;
      return { threadId: id, message: message(`count 5 2 ${asked.send.length}`) };
    },
    task: () => ({ projectId: project.id, title: `Task ${asked.task.length}` }),
    thread: () => ({
      id: randomUUID(),
      projectId: project.id,
      provider: "test",
      message: message("say Hello"),
    }),
    settings: () => ({ id: "settled", patch: { count: asked.settings.length, key: randomUUID() } }),
    install: () => ({
      path: pluginAt(bridge, "updated", asked.install.length),
      number: asked.install.length,
    }),
  };
  const procedures = {
    send: (api) => api.conversation.send,
    task: (api) => api.tasks.create,
    thread: (api) => api.threads.create,
    settings: (api) => api.plugins.saveSettings,
    install: (api) => api.plugins.install,
  };
  const attempt = async (kind, entry) => {
    await procedures[kind](bridge.api).mutate(entry.input);
    entry.acknowledged = true;
  };

  return {
    asked,
    acknowledged,
    write(kind) {
      const entry = { input: requests[kind](), acknowledged: false };
      asked[kind].push(entry);
      return attempt(kind, entry);
    },
    /** As a client does that never heard back. */
    async repeatLast(kind) {
      const entry = asked[kind].at(-1);
      if (entry && !entry.acknowledged) await attempt(kind, entry);
    },
  };
}
