import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { EDITS } from "./measures.ts";
import type { Stage } from "./stage.ts";

const IS_SECOND_AGENT = process.argv.includes("--second");
const MARKERS = /^(<{7} .*|={7}|>{7} .*)\n/gm;

/** Plays the parts that show attempts, a second opinion and the landing queue. Resolves with whether the prompt was one. */
export async function playMeasures(stage: Stage, prompt: string): Promise<boolean> {
  const [first, second = first] = EDITS.get(prompt) ?? [];
  const edit = IS_SECOND_AGENT ? second : first;
  if (edit) await change(stage, edit.path, (text) => text.replace(edit.from, edit.to), edit.answer);
  else if (/have conflicts:\s+- units\.js/.test(prompt))
    await change(
      stage,
      "units.js",
      (text) => text.replace(MARKERS, ""),
      "Both sides add a unit, so I kept both.",
    );
  else if (prompt.startsWith("Review this change")) {
    const [, path, line] = /^\+\+\+ b\/(.*)\n[\s\S]*?^(\d+)\t\+/m.exec(prompt) ?? [];
    await stage.say(
      JSON.stringify([
        { path, line, text: "No test covers this line. (I am a script, and say that of any change.)" },
      ]),
    );
  } else return false;
  return true;
}

async function change(
  stage: Stage,
  name: string,
  rewrite: (text: string) => string,
  answer: string,
): Promise<void> {
  const path = join(stage.session.cwd, name);
  const oldText = await readFile(path, "utf8");
  const newText = rewrite(oldText);
  const content = [{ type: "diff" as const, path, oldText, newText }];
  const edited = await stage.tool({ title: `Edit ${name}`, kind: "edit", content }, () =>
    writeFile(path, newText).then(() => ""),
  );
  await stage.say(edited ? answer : "I left the file as it was.");
}
