// Keep what you need, and take the capabilities of the rest out of t3-plugin.json.
import { defineTrestlePlugin } from "@trestle/plugin-sdk/server";
import type { Rpc } from "./rpc.ts";

export default defineTrestlePlugin<Rpc>({
  async activate(api) {
    // Return nothing to leave a message alone.
    api.turns.beforeDispatch(({ text }) => {
      if (text.includes("PRIVATE KEY-----")) return { block: "It holds a private key." };
    });

    // It may hear of a turn twice. With the key, the notice comes once.
    api.turns.afterRunCompleted(async ({ threadId, turn, status }) => {
      if (status === "failed") return api.rpc.publish("failed", { threadId });
      const { files } = await api.threads.diff({ threadId });
      if (files.length > 50)
        await api.threads.notify({
          threadId,
          message: "This change is getting large.",
          idempotencyKey: `large ${turn}`,
        });
    });

    api.turns.onRuntimeRequest(async (request) => {
      if (request.kind !== "approval" || request.command !== "git status") return;
      return (await api.storage.get("allows status")) ? { decision: "allow" } : { alwaysAllow: "git status" };
    });
    api.turns.onAlwaysAllow(() => api.storage.set("allows status", true));
    api.threads.onAttention(({ title, attention }) => api.log.info(`${title} needs you: ${attention}`));

    api.slashCommands.register(
      { name: "explain", description: "Explains a file", hint: "file" },
      ({ args }) => (args ? { prompt: `Explain ${args}, and change nothing.` } : { reply: "Name a file." }),
    );
    api.agents.addInstructions("End each answer with the names of the files that you changed.");
    api.schedule({ name: "count", cron: "0 9 * * 1-5" }, async () => {
      api.log.info(`${(await api.threads.list()).length} threads are open.`);
    });

    // Reload the plugin after you change these settings.
    const { secret, agent } = await api.settings.get();
    if (typeof agent === "string")
      api.providers.registerAcpAgent({ id: "own", label: "My agent", command: agent });
    if (typeof secret === "string")
      api.http.route({ path: "start", secret }, async ({ body, headers }) => {
        const { projectId, prompt } = JSON.parse(body);
        const { id } = await api.threads.create({
          projectId,
          prompt,
          idempotencyKey: headers["idempotency-key"],
        });
        return { status: 201, body: { id } };
      });
  },
});
