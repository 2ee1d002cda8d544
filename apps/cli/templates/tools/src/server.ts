import { definePlugin } from "@trestle/plugin-sdk/server";

export default definePlugin({
  activate(api) {
    // Agents see this as plg_my-plugin_remember. A "write" tool runs only with Full access.
    api.mcp.registerTool(
      {
        name: "remember",
        description:
          "Keeps a fact under a topic, for any agent to recall. It replaces that topic's last fact.",
        inputSchema: {
          type: "object",
          properties: { topic: { type: "string" }, fact: { type: "string" } },
          required: ["topic", "fact"],
        },
        access: "write",
      },
      async ({ topic, fact }) => {
        // Input is not checked against the schema. The agent reads what a tool throws.
        if (typeof topic !== "string" || typeof fact !== "string")
          throw new TypeError('Give a "topic" and a "fact", both as text.');
        await api.storage.set(topic, fact);
        return { remembered: topic };
      },
    );

    api.mcp.registerTool(
      {
        name: "recall",
        description: "Lists the facts that agents have kept, by topic.",
        inputSchema: { type: "object", properties: {} },
        access: "read",
      },
      async () => {
        const topics = await api.storage.list();
        return {
          facts: await Promise.all(
            topics.map(async (topic) => ({ topic, fact: await api.storage.get(topic) })),
          ),
        };
      },
    );
  },
});
