import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startBridge } from "../support/vitest.ts";

const NEXT = { key: "mod+j", command: "thread.next" };
const NOTE = { key: "alt+é", command: "plugin.notes.add", when: "!terminalFocus" };

async function watchedFile() {
  const bridge = await startBridge();
  let latest = null;
  bridge.api.keybindings.watch.subscribe(undefined, { onData: (file) => (latest = file) });
  const seen = () => expect.poll(() => latest);
  await seen().toMatchObject({ rules: [], problems: [] });
  return { bridge, seen, path: join(bridge.home, "keybindings.json") };
}

test("follows the file, skips wrong rules, and keeps the last keys while it is broken", async () => {
  const { bridge, seen, path } = await watchedFile();
  const wrong = [{ key: "mod+entr", command: "a" }, { ...NEXT, when: "a &" }, null];
  writeFileSync(path, `\uFEFF// mine\r\n${JSON.stringify([NEXT, ...wrong, NOTE])}\r\n\r\n`);
  await seen().toMatchObject({
    rules: [NEXT, NOTE],
    problems: [/Rule 2 .* key:/, /Rule 3 .* when:/, /Rule 4/].map((text) => expect.stringMatching(text)),
  });

  writeFileSync(path, '[\n  { "key" "mod+j" }]');
  await seen().toMatchObject({
    rules: [NEXT, NOTE],
    problems: [expect.stringContaining("line 2, column 11")],
  });
  await expect(bridge.api.keybindings.change.mutate({ add: [NEXT] })).rejects.toThrow("is not valid JSON");
  expect(readFileSync(path, "utf8")).toBe('[\n  { "key" "mod+j" }]');

  writeFileSync(path, JSON.stringify([NOTE, ...Array(256).fill(NEXT)]));
  await seen().toMatchObject({
    rules: Array(256).fill(NEXT),
    problems: [expect.stringContaining("last 256")],
  });
  await expect(bridge.api.keybindings.change.mutate({ add: [NOTE] })).rejects.toThrow("can hold 256");
});

test("a change keeps comments and the rules that it cannot read", async () => {
  const { bridge, seen, path } = await watchedFile();
  writeFileSync(path, `[\n  // mine\n  ${JSON.stringify(NEXT)},\n  { "key": "typo" } // later\n]\n`);
  await bridge.api.keybindings.change.mutate({ remove: [NEXT], add: [NOTE] });
  await seen().toMatchObject({ rules: [NOTE] });
  expect(readFileSync(path, "utf8")).toBe(`[
  // mine
  { "key": "typo" }, // later
  { "key": "alt+é", "command": "plugin.notes.add", "when": "!terminalFocus" }
]
`);
});
