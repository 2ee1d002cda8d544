import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { contentsOf, duringTurn } from "../support/repositories.ts";
import { read, write } from "../support/review.ts";
import { scratchBridge, startBridge } from "../support/vitest.ts";

test("in a large repository, turns are recorded and undone as in a small one", async () => {
  const bridge = await startBridge();
  const many = Array.from({ length: 4500 }, (_, index) => [
    `some-folder-${index % 50}/a-file-${index}.txt`,
    "Same\n",
  ]);
  const files = { ...Object.fromEntries(many), "large.bin": Buffer.alloc(1_100_000), ".gitignore": ".env\n" };
  const thread = await bridge.newThread(await bridge.addProject("app", files), "say Hello");
  await bridge.settled(thread);
  const changed = async (turn) =>
    (await bridge.api.review.diff.query({ threadId: thread.id, turn })).files.map(({ path }) => path);
  write(thread.cwd, { [many[0][0]]: "By the user\n", ".env": "KEY" });
  const before = contentsOf(thread.cwd);
  await duringTurn(bridge, thread, () => {
    write(thread.cwd, { [many[1][0]]: "Edited\n" });
    renameSync(join(thread.cwd, ".env"), join(thread.cwd, "new.txt"));
  });
  await duringTurn(bridge, thread, () => write(thread.cwd, { "fresh/inner.txt": "New\n" }));
  expect([await changed(2), await changed(3)]).toEqual([["new.txt", many[1][0]], ["fresh/inner.txt"]]);
  expect(await bridge.json("thread", "show", thread.id)).toMatchObject({ changedFiles: 4 });
  for (const turn of ["3", "2"]) await bridge.json("thread", "undo", thread.id, "--turn", turn);
  expect(contentsOf(thread.cwd)).toEqual(before);
});

test("many turns leave few refs and loose objects, and the oldest can still be read and forked after a prune", async () => {
  const bridge = await startBridge();
  const project = await bridge.addProject();
  const thread = await bridge.newThread(project);
  for (let turn = 1; turn <= 50; turn++) await bridge.send(thread, `shell echo ${turn} > count.txt`);
  await bridge.settled(thread);
  const git = (line) => bridge.git(project.path, ...line.split(" "));
  await expect.poll(() => Number.parseInt(git("count-objects"), 10)).toBeLessThan(110);
  expect(git("for-each-ref refs/trestle").split("\n")).toHaveLength(26);
  expect(git("log --all --format=%s").split("\n")).toHaveLength(51);
  expect(git(`show refs/trestle/checkpoints/${thread.id}/50:count.txt`)).toBe("50");
  git("gc --prune=now");
  expect(git(`show refs/trestle/checkpoints/${thread.id}/earlier:1/7-after/count.txt`)).toBe("7");
  expect(read((await bridge.json("thread", "fork", thread.id, "--turn", "3")).cwd, "count.txt")).toBe("3\n");
});

test("a message that is too large for the socket is refused for its length", async () => {
  const bridge = await startBridge();
  const thread = await bridge.newThread(await bridge.addProject());
  const { stderr } = await bridge.cli(["thread", "send", thread.id, "-"], { input: "x".repeat(9_000_000) });
  expect(stderr).toBe("A message holds at most 1000000 characters, and this one has 9000000.");
});

test("a limit on the size of files is named", async () => {
  const bridge = scratchBridge();
  bridge.launcher = ["/bin/sh", "-c", 'ulimit -f 100; exec "$@"', "sh", process.execPath];
  await expect(bridge.start()).rejects.toThrow(/limit on the size of files/);
});

test.runIf(process.getuid() === 0)("a home that cannot be written is named", async () => {
  const bridge = scratchBridge();
  const readOnly = 'mount -t tmpfs -o ro none "$TRESTLE_HOME"; exec "$@"';
  bridge.launcher = ["unshare", "--mount", "sh", "-c", readOnly, "sh", process.execPath];
  await expect(bridge.start()).rejects.toThrow(`Trestle cannot write to ${bridge.home}`);
});
