import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/bridge.ts";
import { commit, history, stateOf, useGitPrograms } from "../support/repositories.ts";
import { configureGit, read, write } from "../support/review.ts";
import { scratchBridge } from "../support/vitest.ts";

const FILES = { "app/main.txt": "one\n", "docs/guide.txt": "guide\n", ".gitignore": ".env\n" };
const VIDEO = randomBytes(2_000_000);

/**
 * `prepare` adds to the repository that the remote is made from, and `clone` makes the user's own. `started` looks at
 * the new worktree, `upstream` is what a colleague pushes meanwhile, and `landed` looks at the end.
 */
const KINDS = {
  "a plain clone": {},
  "a shallow clone": { flags: ["--depth=1"] },
  reftable: {
    current: true,
    flags: ["--ref-format=reftable"],
    started: ({ git, root }) => expect(git(root, "rev-parse", "--show-ref-format")).toBe("reftable"),
  },
  "a sparse checkout": {
    cloned: ({ git, own }) => git(own, "sparse-checkout", "set", "app"),
    started: ({ root }) => expect(existsSync(join(root, "docs"))).toBe(false),
    upstream: ({ origin }) => write(origin, { "docs/guide.txt": "newer\n" }),
    landed: ({ git, own, root }) => {
      expect(git(own, "show", "main:docs/guide.txt")).toBe("newer");
      expect(existsSync(join(root, "docs"))).toBe(false);
    },
  },
  "a bare repository with worktrees": {
    flags: ["--bare"],
    cloned: ({ git, own }) => git(own, "worktree", "add", "../beside", "main"),
    landed: ({ own }) => expect(read(own, "../beside/app/main.txt")).toBe("one\ntwo\n"),
  },
  "a bare repository alone": { flags: ["--bare"] },
  "a project in a subfolder": { subfolder: "app" },
  submodules: {
    flags: ["--recurse-submodules"],
    prepare: ({ bridge, git, origin }) =>
      git(origin, "submodule", "add", bridge.makeRepository("lib", { version: "1\n" }), "lib"),
    started: ({ root }) => expect(read(root, "lib/version")).toBe("1\n"),
    upstream: ({ bridge, git, origin }) => {
      commit(bridge, join(bridge.userHome, "lib"), { version: "2\n" }, "Two");
      git(origin, "submodule", "update", "--remote");
    },
    landed: ({ git, origin, own, root }) => {
      expect(git(own, "rev-parse", "main:lib")).toBe(git(origin, "rev-parse", "main:lib"));
      expect([read(root, "lib/version"), read(own, "lib/version")]).toEqual(["2\n", "2\n"]);
      expect(git(join(root, "lib"), "status", "--porcelain")).toBe("");
    },
  },
  "git-lfs": {
    current: true,
    prepare: ({ git, origin }) => {
      git(origin, "lfs", "install");
      git(origin, "lfs", "track", "*.bin");
      write(origin, { "app/video.bin": VIDEO });
    },
    started: ({ root }) => expect(readFileSync(join(root, "app/video.bin")).equals(VIDEO)).toBe(true),
    edit: "head -c 1500000 /dev/urandom > new.bin; echo more >> video.bin",
    landed: ({ git, own }) => {
      expect(git(own, "show", "main:app/new.bin")).toMatch(/^version https:\/\/git-lfs/);
      expect(readFileSync(join(own, "app/video.bin")).length).toBe(VIDEO.length + 5);
      const sizes = git(own, "cat-file", "--batch-all-objects", "--batch-check=%(objectsize)");
      expect(Math.max(...sizes.split("\n").map(Number))).toBeLessThan(10_000);
    },
  },
  husky: {
    prepare: ({ origin }) => write(origin, { ".husky/commit-msg": 'echo "Checked-by: husky" >> "$1"\n' }),
    cloned: ({ bridge, own }) =>
      execFileSync(process.execPath, [join(ROOT, "node_modules/husky/bin.js")], {
        cwd: own,
        env: bridge.env,
      }),
    landed: ({ git, own }) =>
      expect(git(own, "log", "-1", "--format=%B", "main")).toContain("Checked-by: husky"),
  },
};

test.for(Object.keys(KINDS))(
  "start, edit, undo, update, commit, land, destroy and restore work with %s",
  async (name) => {
    const kind = KINDS[name];
    const bridge = scratchBridge();
    if (kind.current) useGitPrograms(bridge);
    configureGit(bridge, '[protocol "file"]\nallow = always');
    const git = bridge.git.bind(bridge);
    const origin = bridge.makeRepository("origin", FILES);
    const own = join(bridge.userHome, "own");
    const places = { bridge, git, origin, own };
    const pushUpstream = (file) => {
      write(origin, { [file]: "theirs\n" });
      git(origin, "add", "--all");
      git(origin, "commit", "--message", `Add ${file}`);
    };
    kind.prepare?.(places);
    pushUpstream("app/early.txt");
    git(bridge.userHome, "clone", ...(kind.flags ?? []), `file://${origin}`, own);
    kind.cloned?.(places);
    pushUpstream("app/fresh.txt");

    await bridge.start();
    const project = await bridge.json("project", "add", join(own, kind.subfolder ?? ""));
    const thread = await bridge.json("thread", "new", "--project", project.id, "--provider", "test");
    const run = (command, ...args) => bridge.json("thread", command, thread.id, ...args);
    const root = git(thread.cwd, "rev-parse", "--show-toplevel");
    expect([read(root, "app/fresh.txt"), await bridge.items(thread)]).toEqual(["theirs\n", []]);
    kind.started?.({ ...places, root });

    write(root, { ".env": "secret" }, { mode: 0o600 });
    await bridge.turn(thread, `shell cd ${root}/app; echo two >> main.txt; ${kind.edit ?? ""}`);
    const edited = stateOf(bridge, root);
    await bridge.turn(thread, `shell cd ${root}; mv app moved; mv .env env.bak; rm moved/main.txt`);
    await run("undo");
    expect(stateOf(bridge, root)).toEqual(edited);

    kind.upstream?.(places);
    pushUpstream("app/late.txt");
    await run("update");
    expect(read(root, "app/late.txt")).toBe("theirs\n");
    const { commit: made } = await run("commit", "--message", "Mine");
    expect([made, git(root, "status", "--porcelain")]).toEqual([git(root, "rev-parse", "HEAD"), ""]);
    expect(await run("merge")).toMatchObject({ landed: true, base: "main" });
    expect(
      history(bridge, own)
        .slice(0, 2)
        .map((subject) => subject.split(" Checked")[0]),
    ).toEqual(["Mine", "Add app/late.txt"]);

    write(root, { "app/draft.txt": "draft\n", "app/main.txt": "edited\n" });
    const before = stateOf(bridge, root);
    await run("destroy");
    expect(existsSync(root)).toBe(false);
    git(own, "gc", "--quiet", "--prune=now");
    await run("restore");
    expect(stateOf(bridge, root)).toEqual(before);
    kind.landed?.({ ...places, root });
    expect(readFileSync(join(bridge.home, "logs/bridge.log"), "utf8")).not.toContain("could not");
  },
);
