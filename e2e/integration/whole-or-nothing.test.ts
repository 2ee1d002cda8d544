import { chmodSync, lstatSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { commit, contentsOf, duringTurn, stateOf } from "../support/repositories.ts";
import { configureGit, forThread } from "../support/review.ts";
import { startBridge } from "../support/vitest.ts";

const SEED = Number(process.env.TRESTLE_SOAK_SEED ?? 1);
const RUNS = Number(process.env.TRESTLE_SOAK_TREES ?? 10);

const latin1 = (name) => Buffer.from(name).toString("latin1");
const NAMES = ["a", "b.txt", "src", "é 中", '"q"\n', "-x", ":(y)*"].map(latin1);
// The last is not UTF-8, which macOS refuses.
const ODD_NAMES = [".env", "out.log", "cache", ...(process.platform === "linux" ? ["caf\xe9"] : [])];
const RULES = { ".gitignore": ".env\n*.log\ncache/\n", ".gitattributes": "*.txt text=auto\n" };
const isIgnored = (path) => /(^|\/)(\.env|[^/]*\.log)(\/|$)|(^|\/)cache\//.test(path);

const newPath = fc
  .array(fc.constantFrom(...NAMES, ...ODD_NAMES), { minLength: 1, maxLength: 3 })
  .map((names) => names.join("/"));
const edit = fc.record({
  kind: fc.constantFrom(
    "write",
    "write",
    "write",
    "rewrite",
    "rewrite",
    "link",
    "folder",
    "remove",
    "move",
    "move",
    "chmod",
    "stage",
    "intend",
  ),
  path: newPath,
  pick: fc.nat(),
  mode: fc.constantFrom(0o644, 0o644, 0o600, 0o755, 0o700, 0o664, 0o640),
  content: fc.constantFrom("text\n", "\xef\xbb\xbfone\r\ntwo\n", "\0\xff", "no newline", "large"),
});
const edits = fc.array(edit, { minLength: 4, maxLength: 14, size: "max" });

/** Applies random edits. One that the file system refuses, such as a file below a file, is left out. */
function editor(bridge, folder) {
  const at = (path) => Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(path, "latin1")]);
  let written = 0;
  const one = ({ kind, path, pick, mode, content }) => {
    const contents = contentsOf(folder);
    const paths = Object.keys(contents)
      .filter((each) => !(each in RULES))
      .sort();
    const old = paths[pick % paths.length];
    const isFile = (each) => /^\d+ [0-9a-f]{40}$/.test(contents[each]);
    const bytes = () =>
      Buffer.from(`${written++} ${content === "large" ? "x".repeat(1_100_000) : content}`, "latin1");
    const makeRoom = () => {
      const above = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
      if (path in contents || above.some((each) => contents[each] && !contents[each].endsWith("folder")))
        throw new Error("taken");
      mkdirSync(at(above.at(-1) ?? ""), { recursive: true });
      return at(path);
    };
    if (kind === "write") writeFileSync(makeRoom(), bytes(), { mode });
    else if (kind === "link") symlinkSync(`target ${written++}`, makeRoom());
    else if (kind === "folder") mkdirSync(makeRoom(), { mode: mode | 0o700 });
    else if (kind === "stage") bridge.git(folder, "add", "--update", "--", ".", ":!both");
    else if (kind === "intend") bridge.git(folder, "add", "--intent-to-add", "--", ".", ":!both");
    else if (old === undefined) return;
    else if (kind === "remove") rmSync(at(old), { recursive: true });
    else if (kind === "move") renameSync(at(old), makeRoom());
    else if (isIgnored(old) || contents[old].startsWith("link")) return;
    else if (kind === "chmod") chmodSync(at(old), isFile(old) ? mode : mode | 0o700);
    else if (isFile(old)) writeFileSync(at(old), bytes());
  };
  return {
    apply(list) {
      for (const each of list) {
        try {
          one(each);
        } catch {}
      }
      // A checkpoint has no copy of a large ignored file.
      for (const path of Object.keys(contentsOf(folder)))
        if (isIgnored(path) && lstatSync(at(path)).size > 2 ** 20) rmSync(at(path));
    },
    /** What a turn writes to an ignored path is not undone, since the user's server may have written it. */
    dropNewIgnored(before) {
      const known = new Set(Object.values(before).map((entry) => entry.replace(/^\d+/, "")));
      for (const [path, entry] of Object.entries(contentsOf(folder)))
        if (isIgnored(path) && !entry.endsWith("folder") && !known.has(entry.replace(/^\d+/, "")))
          rmSync(at(path));
    },
  };
}

test("undo, redo, destroy, free and restore give back every byte and every mode", {
  timeout: 30_000 * RUNS,
}, async () => {
  const bridge = await startBridge();
  configureGit(bridge);
  let run = 0;
  const scenario = fc.record({
    committed: edits,
    uncommitted: edits,
    isMerging: fc.boolean(),
    turns: fc.array(edits, { minLength: 1, maxLength: 2 }),
    removal: fc.constantFrom("destroy", "free"),
  });
  const property = fc.asyncProperty(
    scenario,
    async ({ committed, uncommitted, isMerging, turns, removal }) => {
      const project = await bridge.addProject(`app-${run++}`, RULES);
      const thread = await bridge.newThread(project);
      const { id: threadId, cwd } = thread;
      const review = forThread(bridge.api.review, thread);
      const files = editor(bridge, cwd);
      files.apply(committed);
      bridge.git(cwd, "add", "--all");
      commit(bridge, cwd, { both: "ours\n" }, "Ours");
      if (isMerging) {
        commit(bridge, project.path, { both: "theirs\n", merged: "m\n" }, "Theirs");
        expect(await bridge.api.landing.update.mutate({ threadId })).toMatchObject({ conflict: true });
      }
      files.apply(uncommitted);

      const states = [stateOf(bridge, cwd)];
      for (const [index, list] of turns.entries()) {
        await duringTurn(bridge, thread, () => {
          files.apply(list);
          files.dropNewIgnored(states.at(-1).files);
          writeFileSync(`${cwd}/turn-${index}`, `${index}`);
        });
        states.push(stateOf(bridge, cwd));
      }
      const removeAndRestore = async () => {
        const before = stateOf(bridge, cwd);
        await bridge.api.threads[removal].mutate({ threadId });
        expect(bridge.git(project.path, "worktree", "list")).not.toContain(cwd);
        bridge.git(project.path, "gc", "--quiet", "--prune=now");
        await bridge.api.threads.restore.mutate({ threadId });
        expect(stateOf(bridge, cwd), `after ${removal}`).toEqual(before);
      };

      for (let turn = turns.length; turn > 0; turn--) {
        await review.undo({ turn });
        expect(stateOf(bridge, cwd), `undo ${turn}`).toEqual(states[turn - 1]);
      }
      for (let turn = 1; turn <= turns.length; turn++) {
        await review.redo({ turn });
        expect(stateOf(bridge, cwd), `redo ${turn}`).toEqual(states[turn]);
      }
      await removeAndRestore();
      await review.undo();
      expect(contentsOf(cwd), "undo after restore").toEqual(states.at(-2).files);
      await bridge.api.threads.archive.mutate({ threadId });
    },
  );
  await fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true });
});
