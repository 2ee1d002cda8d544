import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Database } from "../platform/database.ts";
import { EventStream } from "./events.ts";
import { MIGRATIONS } from "./migrations.ts";

const change = (name) => ({ type: "tasks", origin: name, events: [] });

function openStream(path, follow) {
  const database = new Database(path, MIGRATIONS);
  const events = new EventStream(database, { error() {} });
  events.follow("test", follow);
  return { database, events };
}

test("a follower gets after a restart what it could not store before, once and in order", () => {
  const folder = mkdtempSync(join(tmpdir(), "trestle-events-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "trestle.db");
  const heard = [];
  const first = openStream(path, ({ origin }) => {
    if (origin !== "one") throw Object.assign(new Error("full"), { code: "SQLITE_FULL" });
    heard.push(origin);
  });
  for (const name of ["one", "two", "three"]) first.events.publish(change(name));
  first.database.close();

  const second = openStream(path, ({ origin }) => {
    if (origin === "bad") throw new Error("A fault of its own");
    heard.push(origin);
  });
  second.events.catchUp();
  second.events.catchUp();
  for (const name of ["bad", "four"]) second.events.publish(change(name));
  expect(heard).toEqual(["one", "two", "three", "four"]);
  expect(second.database.all("SELECT * FROM events")).toEqual([]);
});
