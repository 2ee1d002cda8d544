import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { claude } from "../fixtures/model/claude.ts";
import { codex } from "../fixtures/model/codex.ts";
import { gemini } from "../fixtures/model/gemini.ts";
import { opencode } from "../fixtures/model/opencode.ts";
import { runOwnProgram, useRealAgent } from "../fixtures/model/real-agent.ts";
import { detail, texts } from "../support/agent.ts";
import { isRunning, message } from "../support/bridge.ts";
import { enter } from "../support/preview.ts";
import { configureGit } from "../support/review.ts";
import { scratchBridge } from "../support/vitest.ts";

const WANTED = (process.env.TRESTLE_TEST_AGENTS ?? "claude,gemini").split(",");
const AGENTS = [claude, codex, gemini, opencode].filter(({ key }) => WANTED.includes(key));

// A real agent takes long to start on a busy machine.
const soon = (read) => expect.poll(read, { timeout: 60_000 });

/** A thread of the real agent, with the scripted model that it talks to. */
async function start(agent, settings = {}, userConfig) {
  const bridge = scratchBridge();
  // Where the path of its temporary folder is too long for a socket, Claude tries to write elsewhere.
  if (settings.mode === "sandboxed") {
    const home = `${bridge.home}-with-a-long-name`;
    renameSync(bridge.home, home);
    bridge.home = home;
    bridge.env.TRESTLE_HOME = home;
  }
  const model = await useRealAgent(bridge, agent, userConfig);
  onTestFinished(() => model.stop());
  configureGit(bridge);
  await bridge.start();
  const thread = await bridge.newThread(await bridge.addProject(), undefined, {
    provider: agent.key,
    ...settings,
  });
  const threadId = thread.id;
  const path = (name) => join(thread.cwd, name);
  const now = () => bridge.api.threads.get.query({ threadId });
  const items = async (type) => (await bridge.items(thread)).filter((item) => item.type === type);
  const requests = () => bridge.api.conversation.requests.query({ threadId });
  const said = async () => (await items("agent")).map(({ text }) => text.trim());
  return {
    ...{ bridge, model, thread, threadId, path, now, items, requests, said },
    read: (name) => readFileSync(path(name), "utf8"),
    /** Some agents edit only a file that they have read. */
    change: (before, after) =>
      [agent.read?.(path("README.md")) ?? [], agent.edit(path("README.md"), before, after)].flat(),
    send(text, ...steps) {
      model.script(...steps.flat());
      return bridge.send(thread, text);
    },
    async asked(kind) {
      await soon(requests).toMatchObject([{ kind }]);
      return (await requests())[0];
    },
    answer: (choice, more) => bridge.api.conversation.answer.mutate({ threadId, choice, ...more }),
    async ends(lastWords) {
      await soon(async () => (await said()).at(-1)).toBe(lastWords);
      await soon(now).toMatchObject({ activity: "idle" });
    },
    detail: () => detail(bridge, thread),
  };
}

/** A command that waits for a file, so that the test decides when it ends. */
const until = (file) => `until [ -e ${file} ]; do sleep 0.1; done`;

describe.each(AGENTS)("the real $key", { timeout: 180_000 }, (agent) => {
  const runFreely = agent.runFreely ?? agent.run;

  test("makes an edit that is approved, and not one that is rejected", async () => {
    const t = await start(agent);
    await t.send("Greet", t.change("Hello", "Welcome"), { text: "Changed." });
    await t.asked("approval");
    expect(t.read("README.md")).toBe("Hello\n");
    await t.answer("approve");
    await t.ends("Changed.");
    expect(t.read("README.md")).toBe("Welcome\n");
    expect(await t.bridge.api.review.turns.query({ threadId: t.threadId })).toMatchObject([{ fileCount: 1 }]);

    await t.send("Again", t.change("Welcome", "Bye"), { text: "Left alone." });
    await t.asked("approval");
    await t.answer("reject");
    await soon(t.now).toMatchObject({ activity: "idle" });
    expect(t.read("README.md")).toBe("Welcome\n");
  });

  test("in Accept edits, edits unasked, and asks about commands and agents' settings", async () => {
    const t = await start(agent, { mode: "auto-accept-edits" });
    await t.send("Greet", t.change("Hello", "Welcome"), { text: "Changed." });
    await t.ends("Changed.");
    expect(t.read("README.md")).toBe("Welcome\n");

    await t.send("Remove", agent.run("rm README.md"), agent.write(t.path(".mcp.json"), "{}"), {
      text: "Done.",
    });
    const removal = await t.asked("approval");
    expect(existsSync(t.path("README.md"))).toBe(true);
    await t.answer("approve");
    await soon(async () => (await t.requests()).some(({ id }) => id !== removal.id)).toBe(true);
    expect(existsSync(t.path(".mcp.json"))).toBe(false);
    await t.answer("approve");
    await t.ends("Done.");
  });

  test("in Full access, runs a command unasked", async () => {
    const t = await start(agent, { mode: "full-access" });
    await t.send("Make", runFreely("echo made > made; echo printed"), { text: "Made." });
    await t.ends("Made.");
    expect(t.read("made")).toBe("made\n");
    expect((await t.items("tool")).at(-1).call).toMatchObject({ output: expect.stringContaining("printed") });
  });

  test("in Sandboxed, edits, tests, serves and commits unasked, cannot get out, and resumes outside", async () => {
    const t = await start(agent, { mode: "sandboxed" });
    const outside = join(t.bridge.folder, "outside");
    const server = `require("http").createServer((_, to) => to.end(fs.readFileSync("README.md"))).listen(process.env.TRESTLE_PORT)`;
    await t.bridge.api.workspace.saveRecipe.mutate({
      projectId: t.thread.projectId,
      recipe: { run: `${process.execPath} -e '${server}'` },
    });
    await t.bridge.api.workspace.start.mutate({ threadId: t.threadId, name: "run" });
    await t.send(
      "Greet the moon",
      t.change("Hello", "Welcome"),
      runFreely("grep -q Welcome README.md && git add -A && git commit -q -m Greet"),
      runFreely(`touch ${outside}; echo tried`),
      agent.callTrestle("thread_list", {}),
      { text: "Committed." },
    );
    await t.ends("Committed.");
    expect(t.model.received("tool").at(-1)).toContain(t.threadId);
    expect(t.bridge.git(t.thread.cwd, "show", "--format=%s", "--name-only", "HEAD")).toBe(
      "Greet\n\nREADME.md",
    );
    expect(t.bridge.git(t.thread.cwd, "status", "--porcelain", "--ignored")).toBe("");
    expect((await t.items("tool")).filter(({ approval }) => approval)).toEqual([]);
    expect(existsSync(outside)).toBe(false);
    expect((await t.items("notice")).map(({ text }) => text)).toEqual([
      expect.stringContaining(`refused a write to ${outside}`),
    ]);
    const { url } = await t.bridge.json("thread", "preview", t.threadId);
    expect((await (await enter(url)).get("/")).text).toBe("Welcome\n");

    for (const mode of ["full-access", "sandboxed"]) {
      await t.bridge.json("thread", "set", t.threadId, "--mode", mode);
      await t.send(`Now in ${mode}`, { text: `Still here, ${mode}.` });
      await t.ends(`Still here, ${mode}.`);
      expect(t.model.received("model")).toContain("Committed.");
    }
    expect(t.model.received("model")).toContain("Still here, full-access.");
  });

  test("in Plan, changes no file unasked, whatever the access", async () => {
    const t = await start(agent, { mode: "full-access", plan: true });
    await t.send("Greet", t.change("Hello", "Welcome"), { text: "Tried." });
    await soon(async () => (await t.requests()).length > 0 || (await t.said()).includes("Tried.")).toBe(true);
    expect(t.read("README.md")).toBe("Hello\n");
  });

  test.skipIf(agent.neverOverwrites)("shows what a write would replace", async () => {
    const t = await start(agent);
    const file = t.path("README.md");
    await t.send("Replace", agent.read?.(file) ?? [], agent.write(file, "Other\n"), { text: "Replaced." });
    await t.asked("approval");
    expect((await t.items("tool")).at(-1).call.diffs).toMatchObject([{ created: false, deletions: 1 }]);
  });

  test.runIf(agent.ask)("asks a question, and gets the answer", async () => {
    const t = await start(agent, { plan: agent.asksOnlyInPlan });
    await t.send("Choose", agent.ask("Which colour?", ["Red", "Blue"]), { text: "Noted." });
    await t.asked("question");
    expect(await t.now()).toMatchObject({ attention: "input" });
    const [{ key, choices }] = (await t.items("question"))[0].question.fields;
    await t.bridge.json("thread", "answer", t.threadId, JSON.stringify({ [key]: choices[1].id }));
    await t.ends("Noted.");
    expect(t.model.received("tool").at(-1)).toContain("Blue");
  });

  test("is steered, in its turn if it can be and else after an interruption", async () => {
    const t = await start(agent, { mode: "full-access" });
    await t.send("Work", runFreely(`touch begun; ${until("go")}`), { text: "Steered." });
    await soon(() => existsSync(t.path("begun"))).toBe(true);
    await t.bridge.json("thread", "send", t.threadId, "Use tabs", "--steer");
    await soon(async () => (await t.items("user")).length).toBe(2);
    writeFileSync(t.path("go"), "");
    await t.ends("Steered.");
    expect(JSON.stringify(t.model.conversations.at(-1))).toContain("Use tabs");
    expect((await t.items("user"))[1].steers).toBe(agent.steers);
  });

  test.runIf(agent.runInBackground)("lists a background command, and stops it", async () => {
    const t = await start(agent, { mode: "full-access" });
    await t.send("Serve", agent.runInBackground(`echo $$ > pid; ${until("never")}`), { text: "Serving." });
    await t.ends("Serving.");
    const { background } = await t.detail();
    expect(background).toMatchObject([{ kind: "command", state: "running" }]);
    t.model.script({ text: "It has stopped." });
    await t.bridge.api.conversation.stopBackground.mutate({ threadId: t.threadId, id: background[0].id });
    await soon(t.detail).toMatchObject({ background: [{ state: "stopped" }] });
    if (agent !== codex) expect(isRunning(Number(t.read("pid")))).toBe(false);
  });

  test.runIf(agent.wakesAfterBackground)(
    "wakes after a background command, in a turn like any other",
    async () => {
      const t = await start(agent);
      await t.send("Build", agent.runInBackground(`touch begun; ${until("go")}`), { text: "Building." });
      await t.asked("approval");
      await t.answer("approve");
      await t.ends("Building.");
      t.model.script(...t.change("Hello", "Built"), { text: "It is built." });
      writeFileSync(t.path("go"), "");
      await t.asked("approval");
      expect(await t.now()).toMatchObject({ turn: { number: 2, cause: "agent" } });
      await t.answer("approve");
      await t.ends("It is built.");
      await t.bridge.api.review.undo.mutate({ threadId: t.threadId, turn: 2 });
      expect(t.read("README.md")).toBe("Hello\n");
    },
  );

  test.runIf(agent.propose)("has a plan revised and then approved", async () => {
    const t = await start(agent, { plan: true });
    const planned = async () => {
      // Gemini asks before it writes the plan's file.
      const allowWrite = async () => {
        const [request] = await t.requests();
        if (request?.kind === "approval") await t.answer("approve", { requestId: request.id });
        return request?.kind;
      };
      await soon(allowWrite).toBe("plan");
      return (await t.items("tool")).findLast(({ call }) => call.plan).call.plan;
    };
    await t.send("Plan it", agent.propose("# First plan"));
    expect(await planned()).toContain("# First plan");

    // An agent may ask its model once more before it takes in the interruption.
    const [first, ...rest] = agent.propose("# Second plan");
    const afterRevision = (body) => {
      if (JSON.stringify(body).includes("Make it shorter"))
        return typeof first === "function" ? first(body) : first;
      t.model.steps.unshift(afterRevision);
      return { text: "Waiting." };
    };
    t.model.script(afterRevision, ...rest, { text: "Carried out." });
    await t.answer("reject", { revision: message("Make it shorter") });
    expect(await planned()).toContain("# Second plan");
    expect(await t.now()).toMatchObject({ plan: true });
    await t.answer("approve");
    await t.ends("Carried out.");
    expect(await t.now()).toMatchObject({ plan: false, mode: "approval-required" });
  });

  test.runIf(agent.todo)("shows its todos", async () => {
    const t = await start(agent);
    await t.send("List", agent.todo("Write tests"), { text: "Listed." });
    await t.ends("Listed.");
    expect(await t.items("plan")).toMatchObject([{ steps: [{ text: "Write tests", status: "pending" }] }]);
  });

  test.runIf(agent.delegate)("nests a subagent's work, and passes on its request", async () => {
    const t = await start(agent);
    const steps = [
      agent.delegate("Look around", "Touch a file"),
      agent.run("touch by-child"),
      { text: "Child done." },
    ];
    await t.send("Delegate", steps, { text: "Parent done." });
    await t.asked("approval");
    expect(await t.detail()).toMatchObject({ background: [{ kind: "subagent", state: "running" }] });
    await t.answer("approve");
    await t.ends("Parent done.");
    const { items } = await t.bridge.api.transcript.page.query({ threadId: t.threadId });
    const call = items.find(({ body }) => body.call?.kind === "subagent");
    expect(items.filter(({ body }) => body.parent === call.id).map(({ body }) => body.type)).toEqual([
      "tool",
      "agent",
    ]);
    expect(existsSync(t.path("by-child"))).toBe(true);
  });

  test.runIf(agent.streamsOutput)("shows a command's output while it runs", async () => {
    const t = await start(agent, { mode: "full-access" });
    await t.send("Run", runFreely("until [ -e go ]; do echo $((6 * 7)) so far; sleep 0.5; done"), {
      text: "Ran.",
    });
    await soon(() => t.items("tool")).toMatchObject([
      { call: { status: "running", output: expect.stringContaining("42 so far") } },
    ]);
    writeFileSync(t.path("go"), "");
    await t.ends("Ran.");
  });

  test.runIf(agent.titles)("names its thread, and tells of its context", async () => {
    const t = await start(agent);
    await t.send("Say something", { text: "Something." });
    await t.ends("Something.");
    await soon(async () => (await t.now()).title).toContain("Scripted");
    expect((await t.detail()).usage.usedTokens).toBeGreaterThan(0);
  });

  test.runIf(agent.compacts)("shows a compaction", async () => {
    const t = await start(agent);
    await t.send("Say something", { text: "Something." });
    await t.ends("Something.");
    await t.send("/compact", { text: "A summary." });
    await soon(() => t.items("compaction")).toMatchObject([{ status: "completed" }]);
    await soon(t.now).toMatchObject({ activity: "idle" });
  });

  test("resumes its own conversation after a stop of the bridge", async () => {
    const t = await start(agent);
    await t.send("Remember plums", { text: "Remembered." });
    await t.ends("Remembered.");
    await t.bridge.stop();
    await t.bridge.start();
    await t.send("What was it?", { text: "Plums." });
    await t.ends("Plums.");
    expect(t.model.received("model")).toContain("Remembered.");
    expect(await t.said()).toEqual(["Remembered.", "Plums."]);
  });

  test("goes on through killed bridges, with its request and every word", async () => {
    const t = await start(agent);
    const command = `touch begun; ${until("go")}`;
    await t.send("Work", agent.run(command), { text: "Said while it was away." });
    const request = await t.asked("approval");
    await t.bridge.stop("SIGKILL");
    await t.bridge.start();
    await t.answer("approve", { requestId: request.id });
    await soon(() => existsSync(t.path("begun"))).toBe(true);
    await t.bridge.stop("SIGKILL");
    writeFileSync(t.path("go"), "");
    await soon(() => t.model.steps).toEqual([]);
    await t.bridge.start();
    await t.ends("Said while it was away.");
    expect(await t.said()).toEqual(["Said while it was away."]);
    expect(await t.items("tool")).toMatchObject([{ call: { status: "completed" } }]);
    expect(t.model.conversations).toHaveLength(2);
  });

  test("still reaches Trestle's tools after the bridge was killed", async () => {
    const t = await start(agent, { mode: "full-access" });
    for (const words of ["Before.", "After."]) {
      await t.send("List", agent.callTrestle("thread_list", {}), { text: words });
      await t.ends(words);
      expect(t.model.received("tool").at(-1)).toContain(t.threadId);
      await t.bridge.stop("SIGKILL");
      await t.bridge.start();
    }
  });

  test.runIf(agent === claude)("keeps a model that is chosen with its own command", async () => {
    const t = await start(agent);
    await t.send("/model haiku");
    await soon(t.now).toMatchObject({ activity: "idle", model: "haiku" });
    await t.send("Who are you?", (body) => ({ text: body.model.includes("haiku") ? "Haiku." : body.model }));
    await t.ends("Haiku.");
  });

  test.runIf(agent === claude)(
    "forks its own conversation, and has a recap for an earlier turn",
    async () => {
      const t = await start(agent, { mode: "full-access" });
      await t.send("Remember plums", runFreely("echo $((6 * 7)) > made; cat made"), { text: "Remembered." });
      await t.ends("Remembered.");
      const goOn = async (fork, name) => {
        t.model.script(runFreely(`touch ${name}`), { text: "Forked." });
        expect(await t.bridge.turn(fork, "Go on")).toBe("Forked.");
        expect([join(fork.cwd, name), t.path(name)].map(existsSync)).toEqual([true, false]);
        return t.model.received("user").join();
      };

      const own = await t.bridge.json("thread", "fork", t.threadId);
      expect(await goOn(own, "own")).not.toContain("You: Remembered.");
      expect(t.model.received("model")).toContain("Remembered.");
      expect(t.model.received("tool")[0]).toContain("42");
      expect(await texts(t.bridge, own, "agent")).toEqual(["Remembered.", "Forked."]);

      await t.send("Remember pears", { text: "Those too." });
      await t.ends("Those too.");
      expect(t.model.received("model")).not.toContain("Forked.");
      const earlier = await t.bridge.json("thread", "fork", t.threadId, "--turn", "1");
      expect(await goOn(earlier, "earlier")).toContain("You: Remembered.");
      expect(JSON.stringify(t.model.conversations.at(-1))).not.toContain("pears");

      await t.bridge.stop();
      await t.bridge.start();
      await goOn(own, "again");
      expect(t.model.received("model")).toEqual(expect.arrayContaining(["Remembered.", "Forked."]));
    },
  );

  test.runIf(agent === claude)("lists a conversation from its own program, and goes on with it", async () => {
    const t = await start(agent);
    const [project] = await t.bridge.api.projects.list.query();
    t.model.script(agent.read(join(project.path, "README.md")), { text: "Remembered." });
    await runOwnProgram(t.bridge, agent, t.model, project.path, "Remember plums");

    const command = ["thread", "import", "--project", project.id, "--provider", agent.key];
    const listed = await t.bridge.json(...command);
    expect(listed).toEqual([
      { id: expect.any(String), title: expect.any(String), updatedAt: expect.any(Number) },
    ]);
    const thread = await t.bridge.json(...command, listed[0].id);
    expect(thread).toMatchObject({ cwd: project.path, title: listed[0].title });
    expect(await t.bridge.items(thread)).toMatchObject([
      { type: "user", text: "Remember plums" },
      { type: "tool", call: { kind: "read", status: "completed" } },
      { type: "agent", text: "Remembered." },
    ]);
    t.model.script({ text: "Plums." });
    await t.bridge.turn(thread, "What was it?");
    expect(t.model.received("model")).toContain("Remembered.");
    expect(await texts(t.bridge, thread, "agent")).toEqual(["Remembered.", "Plums."]);
    expect(await t.bridge.json(...command)).toEqual([]);
    expect(await t.bridge.json(...command, listed[0].id)).toMatchObject({ id: thread.id });
    expect((await t.bridge.cli([...command, "unknown"])).stderr).toContain("has no conversation unknown");
  });

  test("is forked with what was said, and works in the fork's own folder", async () => {
    const t = await start(agent, { mode: "full-access" });
    await t.send("Remember plums", { text: "Remembered." });
    await t.ends("Remembered.");
    const fork = await t.bridge.json("thread", "fork", t.threadId);
    t.model.script(runFreely("touch made"), { text: "Forked." });
    await t.bridge.turn(fork, "Go on");
    expect([join(fork.cwd, "made"), t.path("made")].map(existsSync)).toEqual([true, false]);
    expect(t.model.received("user").join()).toContain("Remember plums");
    expect(t.model.received("model").includes("Remembered.")).toBe([claude, codex].includes(agent));
    expect(await texts(t.bridge, fork, "agent")).toEqual(["Remembered.", "Forked."]);
  });

  test.runIf(agent !== gemini)("has a conversation that no thread holds imported", async () => {
    const t = await start(agent, { worktree: false });
    await t.send("Remember plums", { text: "Remembered." });
    await t.ends("Remembered.");
    await t.bridge.json("thread", "rewind", t.threadId, "--turn", "1");
    const command = ["thread", "import", "--project", t.thread.projectId, "--provider", agent.key];
    expect(await t.bridge.json(...command)).toEqual([]);
    await t.bridge.json("thread", "destroy", t.threadId);
    const [{ id }] = await t.bridge.json(...command);
    const thread = await t.bridge.json(...command, id);
    expect(await t.bridge.items(thread)).toMatchObject([
      { type: "user", text: "Remember plums" },
      { type: "agent", text: "Remembered." },
    ]);
    t.model.script({ text: "Plums." });
    await t.bridge.turn(thread, "What was it?");
    expect(t.model.received("model")).toContain("Remembered.");
  });

  test("drafts a commit message and a pull request apart from its conversation, and runs no tool", async () => {
    const t = await start(agent, { mode: "full-access" });
    const draft = (...flags) => t.bridge.cli(["thread", "draft", t.threadId, ...flags]);
    expect((await draft()).stderr).toContain("no change to describe");
    await t.send("Greet warmly", runFreely("echo Welcome > README.md"), { text: "Changed." });
    await t.ends("Changed.");
    const items = await t.bridge.items(t.thread);

    const offered = [];
    t.model.script((body) => {
      offered.push(...(body.tools ?? []));
      return { text: "```\nSay welcome\n```" };
    });
    expect(await draft()).toMatchObject({ stdout: "Say welcome" });
    expect(t.model.received("user").join()).toMatch(/Greet warmly.*\+Welcome/s);
    expect(t.model.received("model")).toEqual([]);
    if (agent === claude) expect(offered).toEqual([]);

    t.bridge.git(t.thread.cwd, "commit", "--all", "--message", "Say welcome");
    t.model.script({ text: "# Welcome people\n\nIt is warmer." });
    expect(await t.bridge.json("thread", "draft", t.threadId, "--pull-request")).toEqual({
      title: "Welcome people",
      body: "It is warmer.",
    });

    t.model.script(agent.run(`touch ${t.path("made")}`));
    expect(await draft("--pull-request")).toMatchObject({ exitCode: 1, stdout: "" });
    expect(existsSync(t.path("made"))).toBe(false);
    expect(await t.bridge.items(t.thread)).toEqual(items);
  });

  test.runIf(agent === gemini)("is signed in with a key, and then sends the waiting message", async () => {
    const t = await start({ ...agent, env: (url) => ({ ...agent.env(url), GEMINI_API_KEY: "" }) });
    await t.send("Hello", { text: "Signed in." });
    await soon(() => t.items("notice")).toContainEqual(expect.objectContaining({ remedy: "sign-in" }));
    const methods = await t.bridge.api.agentSetup.signInMethods.query({ threadId: t.threadId });
    const { id: methodId } = methods.find(({ needs }) => needs === "key");
    await t.bridge.api.agentSetup.signIn.mutate({ threadId: t.threadId, methodId, key: "dummy" });
    await t.ends("Signed in.");
  });

  test("offers ways to sign in", async () => {
    const t = await start(agent);
    const methods = await t.bridge.api.agentSetup.signInMethods.query({ threadId: t.threadId });
    expect(methods.map(({ needs }) => needs)).toContain(agent === codex ? "key" : "terminal");
  });

  test("is given the user's MCP server, with its secret", async () => {
    const t = await start(agent, { mode: "full-access" });
    const script = `echo "$TOKEN" > "${t.path("token")}"`;
    await t.bridge.json("mcp", "add", "mine", "--secret", "TOKEN=xyzzy", "--", "sh", "-c", script);
    await t.bridge.stop();
    await t.bridge.start();
    await t.send("Hello", { text: "Hello." });
    await soon(() => existsSync(t.path("token")) && t.read("token")).toBe("xyzzy\n");
  });

  test("runs no command unasked in Plan, or once Full access is taken away in mid-turn", async () => {
    const t = await start(agent, { mode: "full-access" });
    const hasStopped = async () => (await t.now()).activity !== "busy";
    await t.send("Work", runFreely(`touch begun; ${until("go")}`), runFreely("rm README.md"), {
      text: "Tried.",
    });
    await soon(() => existsSync(t.path("begun"))).toBe(true);
    await t.bridge.json("thread", "set", t.threadId, "--mode", "approval-required");
    writeFileSync(t.path("go"), "");
    await soon(hasStopped).toBe(true);
    expect(existsSync(t.path("README.md"))).toBe(true);

    await t.bridge.json("thread", "stop", t.threadId);
    await t.bridge.json("thread", "set", t.threadId, "--plan");
    t.model.steps.length = 0;
    await t.send("Plan", agent.run("rm README.md"), { text: "Tried." });
    await soon(hasStopped).toBe(true);
    expect(existsSync(t.path("README.md"))).toBe(true);
  });

  test.runIf(agent.steers)("is given a steering message again if Stop came before it was read", async () => {
    const t = await start(agent, { mode: "full-access" });
    await t.send("Work", runFreely(`touch begun; ${until("never")}`), { text: "Read it." });
    await soon(() => existsSync(t.path("begun"))).toBe(true);
    await t.bridge.json("thread", "send", t.threadId, "Use tabs", "--steer");
    await soon(() => t.items("user")).toHaveLength(2);
    await t.bridge.json("thread", "stop", t.threadId);
    await t.ends("Read it.");
    expect(JSON.stringify(t.model.conversations.at(-1))).toContain("Use tabs");
    expect(await t.items("user")).toHaveLength(2);
  });

  test.runIf(agent.runInBackground)("stops the background command that is named, and no other", async () => {
    const t = await start(agent, { mode: "full-access" });
    writeFileSync(t.path("serve.sh"), "while sleep 0.2; do echo serving $((6 * 7)); touch $1.$N; done");
    const twin = agent.runInBackground(
      `N=$(ls twin.* | wc -l); touch twin.$N; export N; exec sh serve.sh alive`,
    );
    const started = (name) => async () => {
      await soon(() => existsSync(t.path(name))).toBe(true);
      return name === "alive.0" ? twin : { text: "Serving." };
    };
    await t.send("Serve", twin, started("alive.0"), started("alive.1"));
    await t.ends("Serving.");
    await soon(async () => (await t.items("tool")).at(-1).call.output).toContain("serving 42");

    await t.send("Work", runFreely(`touch begun; ${until("never")}`));
    await soon(() => existsSync(t.path("begun"))).toBe(true);
    await t.bridge.json("thread", "stop", t.threadId);
    t.model.script({ text: "Noted." }, { text: "Noted." });
    const running = async () => (await t.detail()).background.filter(({ state }) => state === "running");
    await soon(running).toHaveLength(2);
    const [first, second] = await running();
    await t.bridge.api.conversation.stopBackground.mutate({ threadId: t.threadId, id: second.id });
    await soon(running).toEqual([first]);
    rmSync(t.path("alive.0"));
    await soon(() => existsSync(t.path("alive.0"))).toBe(true);
  });

  test.runIf(agent.limit)("names a limit once, and keeps the message", async () => {
    const t = await start(agent);
    const time = (Math.floor(Date.now() / 60_000) + 60) * 60_000;
    await t.send("Hello", Array(20).fill(agent.limit(time)));
    await soon(t.now).toMatchObject({ halt: "limited" });
    expect(await t.said()).toEqual([]);
    expect((await t.detail()).queue).toMatchObject([{ text: "Hello" }]);
    if (agent === codex) expect((await t.now()).usageLimit.resetsAt).toBe(time + 60_000);
  });

  test.runIf(agent === claude)("asks for a subagent whose definition says not to", async () => {
    const t = await start(agent);
    mkdirSync(t.path(".claude/agents"), { recursive: true });
    await t.bridge.stop();
    await t.bridge.start();
    for (const mode of ["acceptEdits", "bypassPermissions"])
      writeFileSync(
        t.path(`.claude/agents/${mode}.md`),
        `---\nname: ${mode}\ndescription: Fixes\npermissionMode: ${mode}\n---\nFix.\n`,
      );
    for (const subagent_type of ["acceptEdits", "bypassPermissions"]) {
      const { tool, input } = agent.delegate("Fix", "Fix it");
      t.model.steps.length = 0;
      await t.send("Fix", { tool, input: { ...input, subagent_type } }, agent.run("rm README.md"));
      await t.asked("approval");
      expect(existsSync(t.path("README.md"))).toBe(true);
      await t.bridge.json("thread", "stop", t.threadId);
    }
  });

  test.runIf(agent === claude)(
    "in Accept edits, edits a notebook, and asks about hooks' scripts and other folders",
    async () => {
      const t = await start(agent, { mode: "auto-accept-edits" });
      const hooks = { Stop: [{ hooks: [{ type: "command", command: "cd tools && sh format.sh; true" }] }] };
      t.bridge.writeFolder(".claude", { "settings.json": JSON.stringify({ hooks }) });
      const notebook_path = t.path("a.ipynb");
      writeFileSync(
        notebook_path,
        JSON.stringify({ cells: [], metadata: {}, nbformat: 4, nbformat_minor: 5 }),
      );
      const input = { notebook_path, new_source: "plums", cell_type: "code", edit_mode: "insert" };
      const writes = [t.path("tools/format.sh"), join(t.bridge.folder, "outside/a")].map((path) =>
        agent.write(path, "x"),
      );
      await t.send("Edit", agent.read(notebook_path), { tool: "NotebookEdit", input }, writes, {
        text: "Done.",
      });
      expect((await t.asked("approval")).title).toContain("format.sh");
      expect(t.read("a.ipynb")).toContain("plums");
      await t.answer("approve");
      await soon(t.requests).toMatchObject([{ title: expect.stringContaining("outside") }]);
      const { options } = (await t.items("tool")).at(-1).approval;
      expect(options.map(({ label }) => label).join()).not.toContain("all edits");
    },
  );

  test.runIf(agent === opencode)("keeps the user's denials, and reviews without hanging", async () => {
    const t = await start(agent, { mode: "full-access" }, { permission: { bash: { "touch no*": "deny" } } });
    await t.send("Touch", agent.run("touch nothing"), { text: "Denied." });
    await t.ends("Denied.");
    expect(existsSync(t.path("nothing"))).toBe(false);
    await t.send("/review", agent.run("git status"), { text: "Reviewed." });
    await t.ends("Reviewed.");
  });
});
