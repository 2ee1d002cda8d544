import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import type { PluginApi } from "./server.ts";
import { activateServer, createMountContext } from "./testing.ts";
import { activateWeb } from "./testing-web.ts";

test("a server half meets the host's own rules, and is cleaned up", async () => {
  let api: PluginApi;
  const activate = (given) => {
    api = given;
    api.rpc.register("echo", (input, { access }) => ({ input, access }), { access: "read" });
    api.rpc.register("huge", () => "x".repeat(300_000), { access: "write" });
    api.onDeactivate(() => api.storage.set("left", true));
  };
  const server = await activateServer(
    { activate },
    { settings: { step: 1 }, threads: { t: import.meta.dirname } },
  );

  expect(await server.guestRpc.invoke("echo", new Date(0))).toEqual({
    input: "1970-01-01T00:00:00.000Z",
    access: "read",
  });
  await expect(server.guestRpc.invoke("huge")).rejects.toThrow("read-only");
  await expect(server.rpc.invoke("huge")).rejects.toThrow("too large");
  expect(() => api.mcp.registerTool({ name: "a b" }, () => {})).toThrow(TypeError);
  await expect(api.storage.get("")).rejects.toMatchObject({ code: "PluginStorageKeyError" });
  expect((await api.workspace.readFile({ threadId: "t", relativePath: "testing.ts" })).contents).toContain(
    "export",
  );
  await expect(api.workspace.listEntries({ threadId: "t", directoryPath: ".." })).rejects.toMatchObject({
    code: "WorkspacePathOutsideRootError",
  });
  expect(api.trestle).toBeUndefined();
  const saved = api.settings.changes().next();
  server.saveSettings({ step: 2 });
  expect((await saved).value).toEqual({ step: 2 });

  await server.deactivate();
  expect(server.stored()).toEqual({ left: true });
  expect(existsSync(api.dataDir)).toBe(false);
});

test("events, operations and a cancelled tool call", async () => {
  let signal: AbortSignal;
  const activate = ({ trestle, rpc, mcp }) => {
    trestle.on("turn-ended", async () => rpc.publish("projects", await trestle.call("projects.list")));
    trestle.on("turn-ended", () => trestle.call("sessions.list"));
    mcp.registerTool(
      { name: "wait", description: "", inputSchema: { type: "object" }, access: "read" },
      (_, call) => {
        signal = call.signal;
        return new Promise(() => {});
      },
    );
  };
  const operations = { "projects.list": () => ({ projects: [] }) };
  const server = await activateServer(
    { activate },
    { trestle: { capabilities: ["session-events"], operations } },
  );
  await server.emit("turn-ended", { session_id: "t" });
  expect(server.published).toEqual([{ channel: "projects", value: { projects: [] } }]);
  expect(server.log[0].text).toContain('no answer for "sessions.list"');

  const agent = new AbortController();
  const call = server.callTool("wait", {}, { signal: agent.signal });
  agent.abort();
  await expect(call).rejects.toThrow();
  expect(signal.aborted).toBe(true);
  await server.deactivate();
});

test("a web half has the app's atoms, and what it does is recorded", async () => {
  const Atom = await import("./atom.ts");
  const web = await activateWeb({
    activate(api) {
      api.commands.register({ id: "hi", title: "Hi", run: () => api.toast({ title: typeof Atom.make(1) }) });
      api.onDeactivate(() => api.navigate("/"));
    },
  });
  web.commands.get("hi").run();
  web.deactivate();
  expect(web).toMatchObject({ toasts: [{ title: "object" }], navigations: ["/"] });
});

test("a mount context answers from the test, and records the rest", async () => {
  const mount = createMountContext({
    methods: { double: (number) => number * 2 },
    session: { branch: "fix" },
  });
  const { host } = mount.context;
  let changes = 0;
  const stop = host.data.onChanged(() => changes++);
  await host.data.changed();
  stop();
  await host.data.changed();
  await host.settings.replace({ greeting: "Hi" });
  host.data.notify("Oh");
  host.navigation.open("a", "b");

  expect(changes).toBe(1);
  expect(await host.call("double", 2)).toBe(4);
  await expect(host.rpc.call("projects.list")).rejects.toThrow('Add one to "operations"');
  expect(await host.recipient.getFocusedAgentSession()).toMatchObject({ branch: "fix" });
  expect(mount).toMatchObject({
    settings: { greeting: "Hi" },
    notices: [{ message: "Oh", kind: "error" }],
    navigations: [["open", "a", "b"]],
  });
});
