import { join } from "node:path";
import Sqlite from "better-sqlite3";

/** A project of small files, fifty to a folder. */
export function addLargeProject(bridge, count) {
  const pathOf = (index) =>
    `package-${Math.floor(index / 2500)}/module-${Math.floor(index / 50) % 50}/file-${index}.ts`;
  const files = Array.from({ length: count }, (_, index) => [
    pathOf(index),
    `export const value = ${index};\n`,
  ]);
  const path = bridge.writeFolder("large", Object.fromEntries(files));
  for (const line of [
    "init --initial-branch=main",
    "add --all",
    "commit --quiet --message First",
    "gc --quiet",
  ])
    bridge.git(
      path,
      "-c",
      "core.fsync=none",
      "-c",
      "gc.auto=0",
      "-c",
      "core.bigFileThreshold=1",
      ...line.split(" "),
    );
  return bridge.api.projects.add.mutate({ path });
}

/** Writes messages straight into the database, since an agent would take minutes to say that many. */
export async function fillTranscript(bridge, { id }, count, padding = "") {
  await bridge.stop();
  const database = new Sqlite(join(bridge.home, "trestle.db"));
  const last = database
    .prepare("SELECT coalesce(max(seq), 0) FROM transcript WHERE thread_id = ?")
    .pluck()
    .get(id);
  const insert = database.prepare("INSERT INTO transcript VALUES (?, ?, ?, ?, ?)");
  database.transaction(() => {
    for (let number = 1; number <= count; number++) {
      const change = {
        type: "set",
        body: { type: "agent", text: `Message ${number} of ${count}.${padding}` },
      };
      insert.run(id, last + number, last + number, Date.now(), JSON.stringify(change));
    }
  })();
  database.close();
  await bridge.start();
}
