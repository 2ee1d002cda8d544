import { applyEvent } from "@trestle/protocol/transcript";
import Sqlite from "better-sqlite3";
import fc from "fast-check";
import { expect, test } from "vitest";
import { MIGRATIONS } from "./migrations.ts";

const RELEASED = 9;

/** A database as 0.1.0 leaves it after `fill`, brought up to date. */
function migrated(fill) {
  const database = new Sqlite(":memory:");
  database.pragma("foreign_keys = OFF");
  for (const sql of MIGRATIONS.slice(0, RELEASED)) database.exec(sql);
  fill(database);
  for (const sql of MIGRATIONS.slice(RELEASED)) database.exec(sql);
  return database;
}

function fold(events) {
  const items = new Map();
  for (const event of events) items.set(event.item, applyEvent(items.get(event.item), event));
  return [...items.values()].sort((a, b) => a.id - b.id);
}

test("each transcript item becomes one row that reads the same, however its text was cut", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "é", '"', "\\", "\0", "\n", "\ud83d", "\ude00", "'") });
  const step = fc.record({ type: fc.constantFrom("new", "set", "append", "append"), text, pick: fc.nat() });
  const property = fc.property(fc.array(step, { maxLength: 30, size: "max" }), (steps) => {
    const events = [];
    for (const [index, { type, text, pick }] of steps.entries()) {
      const isNew = type === "new" || index === 0;
      const change =
        type === "append" && !isNew ? { type, text } : { type: "set", body: { type: "agent", text } };
      events.push({
        seq: index + 1,
        item: isNew ? index + 1 : events[pick % index].item,
        at: 100 + index,
        change,
      });
    }
    const database = migrated((old) => {
      const insert = old.prepare("INSERT INTO transcript VALUES (?, ?, ?, ?, ?)");
      for (const thread of ["one", "other"])
        for (const { seq, item, at, change } of events)
          insert.run(thread, seq, item, at, JSON.stringify(change));
    });
    const rows = database.prepare("SELECT * FROM transcript WHERE thread_id = 'one' ORDER BY seq").all();
    expect(fold(rows.map((row) => ({ ...row, change: JSON.parse(row.change) })))).toEqual(fold(events));
    expect(rows).toHaveLength(fold(events).length);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test("checkpoints become turns, and the turn that was open stays open", () => {
  const database = migrated((old) =>
    old.exec(`
      INSERT INTO threads (id, project_id, title, provider, cwd, status, activity, attention, unread, mode, plan,
        open_turn, created_at, updated_at)
      VALUES ('open', 'p', '', '', '', 'active', 'needs_attention', 'approval', 0, '', 0, 7, 1, 50),
        ('failed', 'p', '', '', '', 'active', 'needs_attention', 'error', 0, '', 0, NULL, 1, 50);
      INSERT INTO checkpoints (thread_id, number, kind, label, item, tree_before, tree_after, at, ended_at)
      VALUES ('open', 1, 'turn', '', 1, 'a', 'b', 10, 20), ('open', 2, 'undo', '', NULL, 'b', 'a', 30, 31),
        ('open', 3, 'turn', '', NULL, 'a', NULL, 40, NULL);`),
  );
  expect(database.prepare("SELECT number, state, first_item FROM turns").raw().all()).toEqual([
    [1, "ended", 1],
    [3, "running", 7],
  ]);
  expect(database.prepare("SELECT halt FROM threads").pluck().all()).toEqual([null, "failed"]);
});
