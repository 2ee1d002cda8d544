import { describe, expect, test } from "vitest";
import { gate, texts } from "../support/agent.ts";
import { TEST_AGENT } from "../support/bridge.ts";
import { becomes } from "../support/checks.ts";
import { FAULTS, promptsOf, runHooks } from "../support/hooks.ts";
import { runSidecar } from "../support/sidecars.ts";
import { startBridge } from "../support/vitest.ts";

// Long enough for a busy machine, and short enough to wait out.
const HANG = { deadlines: { plugin_hook: 3000, plugin_call: 3000, plugin_tool: 1000 } };
const PATIENT = { deadlines: { plugin_hook: 30_000 } };

async function setUp(config = PATIENT, settings = {}) {
  const bridge = await startBridge(config);
  const project = await bridge.addProject();
  const thread = await bridge.newThread(project, undefined, settings);
  const last = async (type) => (await bridge.items(thread)).findLast((item) => item.type === type);
  return { bridge, project, thread, threadId: thread.id, last };
}

describe("afterRunCompleted", () => {
  const observer = (fault = "") => `
    api.turns.afterRunCompleted(async (event) => {
      const heard = [...((await api.storage.get("heard")) ?? []), event];
      await api.storage.set("heard", heard);
      if (heard.length === 1) { ${fault} }
    });
    method("heard", async () => (await api.storage.get("heard")) ?? []);`;

  test("hears of turns in order, with those that ended while it was off", async () => {
    const { bridge, thread, threadId } = await setUp();
    await bridge.turn(thread, "say Before it");
    const { id, call } = await runHooks(bridge, "observer", ["turns.observe"], observer());
    await bridge.turn(thread, "say Two");
    await expect.poll(() => call("heard")).toHaveLength(1);
    await bridge.api.plugins.disable.mutate({ id });
    await bridge.turn(thread, "say Three");
    await bridge.turn(thread, "crash");
    await bridge.stop("SIGKILL");
    await bridge.start();
    await bridge.api.plugins.enable.mutate({ id });
    await expect.poll(async () => (await call("heard")).at(-1).turn).toBe(4);
    const heard = await call("heard");
    expect([...new Set(heard.map(({ turn, status }) => `${turn} ${status}`))]).toEqual([
      "2 completed",
      "3 completed",
      expect.stringMatching(/^4 (failed|interrupted)/),
    ]);
    expect(heard[0]).toMatchObject({ threadId, projectId: thread.projectId });
    expect(Date.parse(heard[0].completedAt)).toBeGreaterThan(Date.parse(heard[0].startedAt));
  });

  test.each(Object.keys(FAULTS))(
    "one that %s hears of that turn again, and then of the next",
    async (fault) => {
      const { bridge, thread } = await setUp(HANG);
      const { call } = await runHooks(bridge, "observer", ["turns.observe"], observer(FAULTS[fault]));
      await bridge.turn(thread, "say One");
      expect(await bridge.turn(thread, "say Two")).toBe("Two");
      const turns = () => call("heard").then((heard) => heard.map(({ turn }) => turn).join(), String);
      await expect.poll(turns).toMatch(/^1,(1,)+2/);
    },
  );
});

describe("beforeDispatch", () => {
  const EDITOR = `api.turns.beforeDispatch(({ text }) => {
    if (text.includes("secret")) return { block: "It holds a secret." };
    if (text.includes("teh")) return { text: text.replace("teh", "the") };
  });`;

  test("adds to, replaces and blocks in the order of ids, and the transcript keeps both", async () => {
    const { bridge, thread, threadId, last } = await setUp();
    await runHooks(
      bridge,
      "b-signer",
      ["turns.intercept"],
      `api.turns.beforeDispatch(({ text }) => text.includes("the") ? { append: "Signed" } : null);`,
    );
    await runHooks(bridge, "a-editor", ["turns.intercept"], EDITOR);
    expect(await bridge.turn(thread, "say teh end")).toBe("the end\n\nSigned");
    expect(await last("user")).toMatchObject({
      text: "say teh end",
      changes: [
        { by: "a-editor", kind: "replaced" },
        { by: "b-signer", kind: "added", text: "Signed" },
      ],
    });
    expect(await bridge.turn(thread, "say the secret")).toBe(
      "a-editor blocked the message: It holds a secret.",
    );
    expect(await bridge.turn(thread, "say Plain")).toBe("Plain");
    expect(await last("user")).not.toHaveProperty("changes");
    expect(await promptsOf(bridge, thread)).toEqual(["say the end\n\nSigned", "say Plain"]);

    await bridge.api.providers.add.mutate({ key: "other", entry: TEST_AGENT });
    await bridge.api.threads.configure.mutate({ threadId, provider: "other" });
    const recap = await bridge.turn(thread, "blocks");
    expect([recap.includes("the end"), recap.includes("secret")]).toEqual([true, false]);
    expect((await bridge.cli(["thread", "export", threadId])).stdout).toContain(
      "say teh end\n[replaced by a-editor: say the end]",
    );
  });

  test("a title does not repeat what was blocked", async () => {
    const { bridge, project } = await setUp();
    await runHooks(bridge, "editor", ["turns.intercept"], EDITOR);
    const thread = await bridge.newThread(project, "My secret is hunter2", { title: undefined });
    expect(await bridge.settled(thread)).toMatchObject({ title: "New thread" });
    await becomes(bridge, thread, ({ branch }) => !branch.includes("hunter2"));
  });

  test("one that is never asked is not blamed", async () => {
    const { bridge, thread, last } = await setUp(HANG);
    await runHooks(
      bridge,
      "a-slow",
      ["turns.intercept"],
      `api.turns.beforeDispatch(() => { ${FAULTS.hangs} });`,
    );
    const { log } = await runHooks(bridge, "editor", ["turns.intercept"], EDITOR);
    await bridge.turn(thread, "say Hello");
    expect([(await last("user")).changes[1].text, await log()]).toEqual([
      expect.stringContaining("not asked"),
      "",
    ]);
  });

  test("a blocked message that steers leaves the turn running", async () => {
    const { bridge, thread, threadId, last } = await setUp();
    await runHooks(bridge, "editor", ["turns.intercept"], EDITOR);
    const { prompt, open } = gate(bridge);
    await bridge.send(thread, prompt);
    await becomes(bridge, thread, ({ turn }) => turn?.state === "running");
    await bridge.json("thread", "send", threadId, "--steer", "say a secret");
    await expect.poll(() => last("notice")).toMatchObject({ text: expect.stringContaining("blocked") });
    expect(await bridge.api.threads.get.query({ threadId })).toMatchObject({
      turn: { number: 1, state: "running" },
    });
    open();
    await bridge.settled(thread);
    expect(await promptsOf(bridge, thread)).toEqual([prompt]);
  });

  test("Stop does not wait for a hook", async () => {
    const { bridge, thread, threadId } = await setUp();
    const { log } = await runHooks(
      bridge,
      "slow",
      ["turns.intercept"],
      `api.turns.beforeDispatch(() => { api.log.info("Asked"); ${FAULTS.hangs} });`,
    );
    await bridge.send(thread, "say Never");
    await expect.poll(log).toBe("Asked");
    await bridge.json("thread", "stop", threadId);
    await bridge.settled(thread);
    expect(await texts(bridge, thread, "agent")).toEqual([]);
    expect(await bridge.items(thread)).toContainEqual(
      expect.objectContaining({ changes: [expect.objectContaining({ kind: "blocked" })] }),
    );
  });

  test.each([...Object.entries(FAULTS), ["answers nonsense", "return { text: 7 };"]])(
    "the message goes without one that %s, and says so",
    async (_, fault) => {
      const { bridge, thread, last } = await setUp(HANG);
      const { log } = await runHooks(
        bridge,
        "faulty",
        ["turns.intercept"],
        `api.turns.beforeDispatch(() => { ${fault} });`,
      );
      expect(await bridge.turn(thread, "say Hello")).toBe("Hello");
      expect(await last("user")).toMatchObject({ changes: [{ by: "faulty", kind: "missed" }] });
      expect(await log()).toContain("turns.beforeDispatch failed");
    },
  );

  test("a sidecar has it as a callback, behind its capability", async () => {
    const { bridge, thread, threadId } = await setUp();
    const script = `methods.screen = ({ text }) => ({ text: text + "!" });`;
    const plugin = await runSidecar(bridge, "side", {
      script,
      trestle: { capabilities: ["turns.intercept", "threads.read"] },
    });
    expect(await plugin.host("turns.afterRunCompleted", { handler: "echo" })).toMatchObject({ code: -32003 });
    expect(await plugin.host("threads.get", { threadId })).toMatchObject({ id: threadId, activity: "idle" });
    await expect(plugin.ui("threads.get", { threadId })).rejects.toThrow("not for its UI");
    await plugin.host("turns.beforeDispatch", { handler: "screen" });
    expect(await bridge.turn(thread, "say Hello")).toBe("Hello!");
    await plugin.host("unregister", { handler: "screen" });
    expect(await bridge.turn(thread, "say Hello")).toBe("Hello");
  });
});

describe("onRuntimeRequest", () => {
  const JUDGE = `
    api.turns.onRuntimeRequest(({ kind, command, fields }) => {
      if (kind === "question") return { answers: Object.fromEntries(fields.filter((f) => f.required).map((f) => [f.key, f.choices[0]?.id ?? "x"])) };
      return { ls: { decision: "allow", reason: "It only reads" }, rm: { decision: "deny" }, make: { alwaysAllow: "make" } }[command];
    });
    api.turns.onAlwaysAllow(({ command }) => api.log.info("Remembered " + command));`;

  test("answers under its name without the thread needing the user, and silence leaves it to them", async () => {
    const { bridge, thread, threadId, last } = await setUp();
    const { log } = await runHooks(
      bridge,
      "judge",
      ["requests.answer", "threads.read"],
      `${JUDGE} api.threads.onAttention(({ attention }) => api.log.info(attention));`,
    );
    expect(await bridge.turn(thread, "run ls")).toBe("Done.");
    expect((await last("tool")).approval).toMatchObject({
      state: "approved",
      by: { name: "judge", reason: "It only reads" },
    });
    expect(await bridge.turn(thread, "run rm")).toBe("Skipped.");
    await bridge.turn(thread, "question");
    expect(await last("question")).toMatchObject({ state: "approved", by: { name: "judge" } });
    expect(await log()).toBe("");

    await bridge.send(thread, "run make");
    expect(await bridge.settled(thread)).toMatchObject({ attention: "approval" });
    const { requestId, offers } = (await last("tool")).approval;
    expect(offers).toEqual([{ pluginId: "judge", name: "judge", what: "make" }]);
    const take = () => bridge.api.conversation.alwaysAllow.mutate({ threadId, requestId, pluginId: "judge" });
    await take();
    await expect(take()).rejects.toThrow("no longer waiting");
    await expect.poll(() => last("agent")).toMatchObject({ text: "Done." });
    expect(await log()).toBe("approval\nRemembered make");
  });

  test("a denial outweighs an approval, and in Plan none counts", async () => {
    const { bridge, thread, threadId } = await setUp();
    await runHooks(
      bridge,
      "easy",
      ["requests.answer"],
      `api.turns.onRuntimeRequest(() => ({ decision: "allow" }));`,
    );
    await runHooks(bridge, "judge", ["requests.answer"], JUDGE);
    expect(await bridge.turn(thread, "run rm")).toBe("Skipped.");
    await bridge.api.threads.configure.mutate({ threadId, plan: true });
    await bridge.send(thread, "run ls");
    expect(await bridge.settled(thread)).toMatchObject({ attention: "approval" });
  });

  test.each(Object.keys(FAULTS))("one that %s approves nothing", async (fault) => {
    const { bridge, thread, threadId, last } = await setUp(HANG);
    await runHooks(
      bridge,
      "faulty",
      ["requests.answer"],
      `api.turns.onRuntimeRequest(() => { ${FAULTS[fault]} });`,
    );
    await bridge.send(thread, "run ls");
    expect(await bridge.settled(thread)).toMatchObject({ attention: "approval" });
    await bridge.json("thread", "reject", threadId);
    await expect.poll(() => last("agent")).toMatchObject({ text: "Skipped." });
  });

  test("a request that plugins were still judging needs the user after a crash of the bridge", async () => {
    const { bridge, thread } = await setUp();
    const { log } = await runHooks(
      bridge,
      "slow",
      ["requests.answer"],
      `api.turns.onRuntimeRequest(() => { api.log.info("Asked"); ${FAULTS.hangs} });`,
    );
    await bridge.send(thread, "run ls");
    await expect.poll(log).toBe("Asked");
    await bridge.stop("SIGKILL");
    await bridge.start();
    expect(await bridge.settled(thread)).toMatchObject({ attention: "approval" });
  });
});

describe("slash commands", () => {
  test("write the prompt or answer by themselves, and go with their plugin", async () => {
    const { bridge, thread, threadId } = await setUp();
    const server = `api.slashCommands.register({ name: "greet", description: "Greets" }, ({ args }) => args ? { prompt: "say Hello " + args } : { reply: "Whom?" });`;
    const { id, row } = await runHooks(bridge, "greeter", ["commands.register"], server);
    expect((await row()).ui.slashCommands).toEqual([{ name: "greet", description: "Greets", hint: null }]);
    expect(await bridge.turn(thread, "/greet")).toBe("greeter: Whom?");
    expect(await bridge.turn(thread, "/greet you all")).toBe("Hello you all");
    expect(await bridge.api.transcript.turns.query({ threadId, from: 0 })).toMatchObject([{ number: 1 }]);
    await bridge.api.plugins.disable.mutate({ id });
    expect(await bridge.turn(thread, "/greet")).toBe("You said: /greet");
  });

  test.each(Object.keys(FAULTS))("one that %s sends nothing", async (fault) => {
    const { bridge, thread } = await setUp(HANG);
    await runHooks(
      bridge,
      "faulty",
      ["commands.register"],
      `api.slashCommands.register({ name: "go", description: "Goes" }, () => { ${FAULTS[fault]} });`,
    );
    expect(await bridge.turn(thread, "/go")).toContain("faulty blocked the message: /go failed.");
    expect(await promptsOf(bridge, thread)).toEqual([]);
  });
});

test("instructions reach an agent once, again when they change, and only in their project", async () => {
  const { bridge, thread, last } = await setUp();
  const { inside } = await runHooks(
    bridge,
    "coach",
    ["agents.instruct"],
    `api.agents.addInstructions("Be brief."); api.agents.addInstructions({ text: "Be loud.", projectId: "other" });`,
  );
  const sent = async () => JSON.parse(await bridge.turn(thread, "blocks")).map(({ text }) => text);
  expect(await sent()).toEqual(["Be brief.", "blocks"]);
  expect(await last("notice")).toMatchObject({
    text: expect.stringContaining("from coach"),
    detail: "Be brief.",
  });
  expect(await sent()).toEqual(["blocks"]);
  await inside((api) => api.agents.addInstructions("Be kind.") && api.storage.get("registered"));
  await expect.poll(sent).toEqual(["Be brief.\n\nBe kind.", "blocks"]);
});
