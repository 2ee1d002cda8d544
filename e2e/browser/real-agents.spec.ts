import { readFileSync } from "node:fs";
import { join } from "node:path";
import { claude } from "../fixtures/model/claude.ts";
import { codex } from "../fixtures/model/codex.ts";
import { gemini } from "../fixtures/model/gemini.ts";
import { runOwnProgram, useRealAgent } from "../fixtures/model/real-agent.ts";
import { expectAccessible } from "../support/axe.ts";
import { ROOT } from "../support/bridge.ts";
import { button, chooseFromMenu, items } from "../support/page.ts";
import { test as base, expect, pair, pick, region, send } from "../support/playwright.ts";

const test = base.extend({
  agent: [null, { option: true }],
  model: async ({ scratch, agent }, use) => {
    const model = await useRealAgent(scratch, agent);
    await use(model);
    await model.stop();
  },
});

// A real agent takes long to start on a busy machine.
const AGENT_START = { timeout: 60_000 };
const NOTE = "The greeting is now Welcome";
const readme = (folder) => readFileSync(join(folder, "README.md"), "utf8");

for (const agent of [gemini, codex]) {
  test.describe(`the real ${agent.program}`, { tag: `@${agent.key}` }, () => {
    test.use({ agent });

    test("edits a file, writes a note, carries on after the bridge is killed, and lands its work", async ({
      page,
      scratch: bridge,
      model,
    }) => {
      test.slow();
      const checkout = bridge.makeRepository();
      bridge.writeFolder(".", { ".gitconfig": "[user]\nname = Test\nemail = test@localhost\n" });
      await bridge.start();
      await bridge.json("plugin", "install", join(ROOT, "plugins/notes/dist"));
      await bridge.json("plugin", "enable", "notes");

      const main = page.getByRole("main");
      const approval = page.getByRole("region", { name: "Approval needed" });
      // Each agent has its own words for its answers. The one that allows once comes first.
      const approve = () => approval.locator("footer").getByRole("button").first().click();
      const notes = page.frameLocator('iframe[title="Notes"]').locator("body");
      const addNote = agent.callTrestle("plg_notes_add", { text: NOTE });
      const answered = async (text) => {
        await expect(main.getByText(text, { exact: true })).toBeVisible(AGENT_START);
        expect(await bridge.settled(thread)).toMatchObject({ activity: "idle" });
      };

      const thread = await test.step("pair, add a repository and start a thread", async () => {
        await page.goto(bridge.pairingUrl);
        await main.getByRole("button", { name: "Add a project" }).click();
        await page.getByRole("combobox", { name: "Folder" }).fill(checkout);
        await page.getByRole("button", { name: "Add this folder" }).click();
        await expect(page.getByRole("dialog")).toBeHidden();
        model.script(agent.edit("README.md", "Hello", "Welcome"), { text: "I changed the greeting." });
        await send(page, "Change the greeting");
        await page.waitForURL("**/threads/*");
        return bridge.api.threads.get.query({ threadId: page.url().split("/").at(-1) });
      });

      await test.step("an approved edit lands in the worktree alone", async () => {
        await expect(approval).toContainText(/Hello.*Welcome/s, AGENT_START);
        expect(readme(thread.cwd)).toBe("Hello\n");
        await approve();
        await answered("I changed the greeting.");
        expect(readme(thread.cwd)).toBe("Welcome\n");
        expect(readme(checkout)).toBe("Hello\n");
      });

      await test.step("the write tool is refused under Ask first", async () => {
        await region(page, "right-panel").getByRole("tab", { name: "Notes" }).click();
        await expect(notes).toContainText(/no notes/i);
        model.script(addNote, { text: "I may not write notes." });
        await send(page, "Make a note of it");
        await expect(approval).toContainText("plg_notes_add");
        await approve();
        await answered("I may not write notes.");
        expect(model.received("tool").at(-1)).toContain("Full access");
        await expect(notes).not.toContainText(NOTE);
      });

      await test.step("under Full access the note arrives in the open panel", async () => {
        await pick(page, "Access", "Full access");
        model.script(addNote, { text: "I wrote the note." });
        await send(page, "Try the note again");
        await expect(notes).toContainText(NOTE);
        await answered("I wrote the note.");
      });

      await test.step("the conversation survives SIGKILL", async () => {
        const before = await bridge.items(thread);
        await bridge.stop("SIGKILL");
        await bridge.start();
        model.script(agent.callTrestle("plg_notes_list", {}), { text: "The note is still there." });
        await send(page, "What did you note?");
        await answered("The note is still there.");

        // As turns of their own: a recap from the bridge would be one message.
        const prompts = [
          "Change the greeting",
          "Make a note of it",
          "Try the note again",
          "What did you note?",
        ];
        const answers = ["I changed the greeting.", "I may not write notes.", "I wrote the note."];
        expect(model.received("user").filter((text) => prompts.includes(text))).toEqual(prompts);
        expect(model.received("model").filter((text) => answers.includes(text))).toEqual(answers);
        expect(model.received("tool").at(-1)).toContain(NOTE);

        // Nothing that the agent replayed is shown a second time.
        const after = await bridge.items(thread);
        expect(after.slice(0, before.length)).toEqual(before);
        expect(after.slice(before.length).filter(({ type }) => type !== "notice")).toMatchObject([
          { type: "user", text: "What did you note?" },
          { type: "tool", call: { status: "completed", output: expect.stringContaining(NOTE) } },
          { type: "agent", text: "The note is still there." },
        ]);
      });

      await test.step("the edit is committed and merged", async () => {
        const panel = region(page, "right-panel");
        await panel.getByRole("tab", { name: "Changes" }).click();
        await button(panel, "Commit…").click();
        await button(page, "Commit").click();
        await button(panel, "Merge into main…").click();
        await button(page, "Merge").click();
        await expect.poll(() => readme(checkout)).toBe("Welcome\n");
      });
    });
  });
}

test.describe("a conversation from the real claude's own program", () => {
  test.use({ agent: claude });

  test("is imported with its history, and forked", async ({ page, scratch: bridge, model }) => {
    test.slow();
    await bridge.start();
    const project = await bridge.addProject();
    model.script({ text: "Remembered." });
    await runOwnProgram(bridge, claude, model, project.path, "Remember plums");
    await pair(page, bridge);
    await chooseFromMenu(page, "Actions for app", "Import a conversation");
    await expect(page.getByRole("radio")).toBeChecked(AGENT_START);
    await expectAccessible(page, "Import");
    await button(page, "Go on here").click();
    await expect(items(page, "agent")).toHaveText(["Remembered."], AGENT_START);
    await expect(items(page, "user")).toHaveText(["Remember plums"]);

    const imported = page.url();
    await chooseFromMenu(page, "Thread actions", "Fork thread");
    await button(page, "Fork").click();
    await expect(page).not.toHaveURL(imported);
    await expect(items(page, "agent")).toHaveText(["Remembered."]);
    model.script({ text: "Plums." });
    await send(page, "What was it?");
    await expect(items(page, "agent")).toHaveText(["Remembered.", "Plums."], AGENT_START);
    expect(JSON.stringify(model.conversations.at(-1))).toContain("Remember plums");
  });
});
