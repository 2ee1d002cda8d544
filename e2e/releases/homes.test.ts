import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { TEST_AGENT } from "../support/bridge.ts";
import { addedPlugins } from "../support/plugins.ts";
import { read } from "../support/review.ts";
import { scratchBridge } from "../support/vitest.ts";
import { survey } from "./survey.ts";

const HOMES = join(import.meta.dirname, "homes");

/** A home holds whole paths, and this copy of it lies elsewhere. */
function relocate(bridge, from) {
  const database = new Sqlite(join(bridge.home, "trestle.db"));
  const columns = database
    .prepare(
      `SELECT tables.name AS tableName, columns.name FROM pragma_table_list AS tables, pragma_table_info(tables.name) AS columns
       WHERE tables.type = 'table' AND tables.strict AND columns.type = 'TEXT'`,
    )
    .all();
  for (const { tableName, name } of columns)
    database
      .prepare(`UPDATE "${tableName}" SET "${name}" = replace("${name}", ?, ?)`)
      .run(from, bridge.folder);
  const worktrees = database.prepare("SELECT cwd FROM threads").pluck().all();
  database.close();
  bridge.git(join(bridge.userHome, "app"), "worktree", "repair", ...worktrees);
}

test.for(readdirSync(HOMES))("a home that %s wrote opens whole, and its work goes on", async (release) => {
  const bridge = scratchBridge();
  const recorded = readFileSync(join(HOMES, release, "facts.json"), "utf8");
  const { folder } = JSON.parse(recorded);
  const facts = JSON.parse(recorded.replaceAll(folder, bridge.folder));
  execFileSync("tar", ["-xzf", join(HOMES, release, "home.tar.gz"), "--no-same-owner", "-C", bridge.folder]);
  relocate(bridge, folder);

  await bridge.start();
  await expect.poll(() => addedPlugins(bridge)).toMatchObject([{ state: "running" }, { state: "running" }]);
  expect(await survey(bridge, facts)).toMatchObject(facts.stored);

  await bridge.api.providers.add.mutate({ key: "test", entry: TEST_AGENT });
  const edited = await bridge.json("thread", "show", facts.editedThread);
  expect(read(edited.cwd, "README.md")).toBe("Hello\nedited\n");
  await bridge.json("thread", "undo", edited.id);
  expect(read(edited.cwd, "README.md")).toBe("Hello\n");
  expect(await bridge.turn(edited, "history")).toContain("say Un café");
  const restored = await bridge.json("thread", "restore", facts.archivedThread);
  expect(read(restored.cwd, "untracked.txt")).toBe("kept\n");
  const task = await bridge.json("task", "add", "--project", edited.projectId, "--title", "New");
  expect(task.key).toBe("APP-4");
});
