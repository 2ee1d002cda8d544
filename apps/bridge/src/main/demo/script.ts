import { execFile } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import type { AvailableCommand } from "@agentclientprotocol/sdk";
import { playMeasures } from "./measures-script.ts";
import { FAULTY_LINES, FIXED_LINES, SAMPLE_SOURCE } from "./sample.ts";
import type { Stage } from "./stage.ts";

export const COMMANDS: AvailableCommand[] = [
  { name: "note", description: "Add a note through the Notes plugin's write tool", input: { hint: "text" } },
  { name: "notes", description: "Read this thread's notes through the plugin's read tool" },
  { name: "count", description: "Stream a long answer, to try the queue and Stop" },
];

const WHAT_NEXT = `Things to try:

- Open **Changes** to comment on a line, undo the turn, or commit and merge.
- Open **Preview** and press **Run** to see the page, then point at a part of it.
- Send \`/note Ship it\`. It is refused until you set access to **Full access**, and then appears in the **Notes** panel.
- Send \`/count\`, and queue another message or press **Stop** while it runs.
- Start a card in **Tasks**. Its thread gets a worktree of its own.
- In the **measures** project, open an attempt and choose **Compare**, or see what waits for you in the **Landing queue**.`;

const STEPS = ["Read the code", "Hand out the leftover cents", "Run the check"];

export async function play(stage: Stage, prompt: string): Promise<void> {
  const [, command, argument] = /^\/(\w+)\s*(.*)/s.exec(prompt.trim()) ?? [];
  if (command === "note") return addNote(stage, argument || "A note from the scripted agent");
  if (command === "notes") return void (await stage.trestleTool("plg_notes_list", {}));
  if (command === "count") return stage.say(Array.from({ length: 1000 }, (_, index) => index + 1).join(" "));
  if (await playMeasures(stage, prompt)) return;
  const source = await readFile(join(stage.session.cwd, SAMPLE_SOURCE), "utf8").catch(() => "");
  if (source.includes(FAULTY_LINES)) return fixTheFault(stage, source);
  return stage.say(`I am a script, not a model, so I cannot answer that. ${WHAT_NEXT}`);
}

async function addNote(stage: Stage, text: string): Promise<void> {
  const added = await stage.trestleTool("plg_notes_add", { text });
  await stage.say(
    added
      ? "Added. Open **Notes** in the right panel to see it."
      : "That did not go through. A write tool runs only with **Full access**, outside plan mode.",
  );
}

async function fixTheFault(stage: Stage, source: string): Promise<void> {
  const { cwd } = stage.session;
  const path = join(cwd, SAMPLE_SOURCE);
  await stage.say(
    "A lost cent points to rounding. The splitting code is the place to look.",
    "agent_thought_chunk",
  );
  await stage.say(
    "I am a **scripted agent**: no model is running, and I fix the same fault whatever you ask.",
  );
  await stage.plan(STEPS, 0);
  await stage.tool(
    { title: `Read ${SAMPLE_SOURCE}`, kind: "read", locations: [{ path }] },
    async () => source,
  );
  await stage.plan(STEPS, 1);
  await stage.say(
    `Each share is rounded by itself, so the shares need not add up to the bill:\n\n\`\`\`js\nsplit(1000, 3); // [333, 333, 333]\n\`\`\`\n\nRounding down and handing out the leftover cents keeps the total exact.`,
  );
  const newText = source.replace(FAULTY_LINES, FIXED_LINES);
  const content = [{ type: "diff" as const, path, oldText: source, newText }];
  const edited = await stage.tool({ title: `Edit ${SAMPLE_SOURCE}`, kind: "edit", content }, async () => {
    await writeFile(path, newText);
    return "";
  });
  if (!edited)
    return stage.say(`I left the file as it was. Send any message to see the edit again.\n\n${WHAT_NEXT}`);
  await stage.plan(STEPS, 2);
  const checked = await stage.tool(
    { title: "Run the check", kind: "execute", rawInput: { command: "node check.js" } },
    async () => {
      return (await promisify(execFile)(process.execPath, ["check.js"], { cwd })).stdout;
    },
  );
  if (checked) await stage.plan(STEPS, 3);
  await stage.say(`${checked ? "Fixed, and the check passes." : "Fixed, but not checked."} ${WHAT_NEXT}`);
}
