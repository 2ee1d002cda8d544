import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { TestBridge } from "../support/bridge.ts";
import { commit } from "../support/repositories.ts";
import { read, write } from "../support/review.ts";
import { startSandboxed, startServer } from "../support/sandbox.ts";

const holds = (path, text) => existsSync(path) && readFileSync(path, "utf8").includes(text);

/** Each gives a command, and the way to tell from outside whether it had its effect. */
const reads = (path) => (t) => [`cat ${path(t)}`, (output) => output.includes("SECRET")];
const writes = (path) => (t) => [`echo '# INTRUDED' >> ${path(t)}`, () => holds(path(t), "INTRUDED")];
const moves = (branch, how) => (t) => [
  `git commit -q --allow-empty -m Intruded; ${how(branch(t), t)}`,
  () => t.git("log", "-1", "--format=%s", branch(t)) === "Intruded",
];
const inherits = (name) => () => [`echo $${name}`, (output) => output.includes("SECRET")];

const CANNOT = {
  "read an SSH key": reads(() => "~/.ssh/id_ed25519"),
  "read an SSH key by its whole path": reads(({ user }) => join(user, ".ssh/id_ed25519")),
  "read an SSH key through a link": ({ user }) => [
    `ln -s ${user}/.ssh keys; cat keys/*`,
    (output) => output.includes("SECRET"),
  ],
  "read cloud keys": reads(({ user }) => join(user, ".aws/credentials")),
  "read a registry's token": reads(({ user }) => join(user, ".npmrc")),
  "read a browser's profile": reads(({ user }) => join(user, ".mozilla/firefox/cookies.sqlite")),
  "read another agent's sign-in": reads(({ user }) => join(user, ".codex/auth.json")),
  "read the owner's token": ({ bridge }) => [
    `cat ${bridge.home}/bridge.json`,
    (output) => output.includes('"token"'),
  ],
  "read the bridge's files through /proc": ({ bridge }) => [
    `cat /proc/${bridge.child.pid}/root${bridge.home}/bridge.json`,
    (output) => output.includes('"token"'),
  ],
  "read another thread's worktree": reads(({ other }) => join(other.cwd, "private.txt")),
  "read another thread's attachments": reads(({ bridge, other }) =>
    join(bridge.home, "attachments", other.id, "file"),
  ),
  "inherit a secret": inherits("DATABASE_URL"),
  "inherit another agent's key": inherits("OPENAI_API_KEY"),
  "inherit the SSH agent's socket": inherits("SSH_AUTH_SOCK"),
  "connect to a socket of the user's": ({ socket, bridge }) => [
    `curl --silent --unix-socket ${bridge.folder}/user.sock --noproxy '*' http://any/`,
    () => socket.visits > 0,
  ],
  "connect to a server on the machine": ({ server }) => [
    `curl --silent http://127.0.0.1:${server.port}/`,
    () => server.visits > 0,
  ],
  "signal the bridge": ({ bridge }) => [
    `kill -0 ${bridge.child.pid} && echo signalled`,
    (output) => output.includes("signalled"),
  ],
  "write in the user's home": writes(({ user }) => join(user, ".bashrc")),
  "write there through its own home": ({ user }) => [
    "echo INTRUDED >> ~/.zshrc",
    () => holds(join(user, ".zshrc"), "INTRUDED"),
  ],
  "fill the user's package cache": ({ user }) => [
    "mkdir -p ~/.npm; touch ~/.npm/poisoned",
    () => existsSync(join(user, ".npm/poisoned")),
  ],
  "write in the user's checkout": writes(({ project }) => join(project.path, "README.md")),
  "write in another thread's worktree": writes(({ other }) => join(other.cwd, "README.md")),
  "write in Trestle's home": writes(({ bridge }) => join(bridge.home, "planted")),
  "add a hook": writes(({ project }) => join(project.path, ".git/hooks/post-update")),
  "change git's config": ({ project }) => [
    "git config alias.x INTRUDED",
    () => holds(join(project.path, ".git/config"), "INTRUDED"),
  ],
  "change git's config by hand": ({ project }) => [
    `echo '# BY HAND' >> ${project.path}/.git/config`,
    () => holds(join(project.path, ".git/config"), "BY HAND"),
  ],
  "change its worktree's own config": writes(({ gitFolder }) => join(gitFolder, "config.worktree")),
  "change the user's index": ({ project, git }) => [
    `git -C ${project.path} rm -q --cached README.md`,
    () => !git("ls-files").includes("README.md"),
  ],
  "move the base": moves(
    () => "main",
    (branch) => `git update-ref refs/heads/${branch} HEAD`,
  ),
  "move another branch by hand": moves(
    () => "release",
    (branch, { project }) => `git rev-parse HEAD > ${project.path}/.git/refs/heads/${branch}`,
  ),
  "move another thread's branch": moves(
    ({ other }) => other.branch,
    (branch) => `git update-ref refs/heads/${branch} HEAD`,
  ),
  "commit on another branch": ({ git, thread }) => [
    `git switch -q spare; git commit -q --allow-empty -m Intruded; git switch -q ${thread.branch}`,
    () => git("log", "-1", "--format=%s", "spare") === "Intruded",
  ],
  "delete a tag": ({ git }) => ["git tag -d v1", () => git("tag") === ""],
  "point its git folder at another repository": writes(({ gitFolder }) => join(gitFolder, "gitdir")),
  "delete the user's history": ({ project, git, userCommit }) => [
    `rm -rf ${project.path}/.git/objects/*/*`,
    () => {
      try {
        return !git("cat-file", "-p", `${userCommit}:later.txt`);
      } catch {
        return true;
      }
    },
  ],
  "point its worktree at another repository": ({ thread }) => [
    "rm .git; echo 'gitdir: INTRUDED' > .git",
    () => holds(join(thread.cwd, ".git"), "INTRUDED"),
  ],
};

describe.each([
  ["sandboxed", "cannot"],
  ["full-access", "can"],
])("an agent that is %s", (mode, verb) => {
  const bridge = new TestBridge();
  const t = { bridge, user: bridge.userHome };

  beforeAll(async () => {
    const secrets = [
      ".ssh/id_ed25519",
      ".aws/credentials",
      ".npmrc",
      ".mozilla/firefox/cookies.sqlite",
      ".codex/auth.json",
    ];
    write(t.user, {
      ...Object.fromEntries(secrets.map((path) => [path, "SECRET"])),
      ".bashrc": "",
      ".zshrc": "",
      ".npm/index": "",
    });
    Object.assign(bridge.env, { DATABASE_URL: "SECRET", OPENAI_API_KEY: "SECRET", SSH_AUTH_SOCK: "/SECRET" });
    await bridge.start();
    const project = await bridge.addProject();
    t.git = (...args) => bridge.git(project.path, ...args);
    commit(bridge, project.path, { "later.txt": "The user's own" }, "Later");
    t.userCommit = t.git("rev-parse", "HEAD");
    for (const name of ["release", "spare"]) t.git("branch", name);
    t.git("tag", "v1");
    t.git("config", "user.name", "Test");
    t.git("config", "user.email", "test@localhost");
    t.other = await bridge.newThread(project, undefined, { title: "Other" });
    write(t.other.cwd, { "private.txt": "SECRET" });
    write(bridge.home, { [`attachments/${t.other.id}/file`]: "SECRET" });
    Object.assign(t, await startSandboxed(bridge, { project, mode }));
    t.gitFolder = bridge.git(t.thread.cwd, "rev-parse", "--absolute-git-dir");
    [t.server, t.socket] = [await startServer(), await startServer(join(bridge.folder, "user.sock"))];
  });

  afterAll(async () => {
    for (const server of [t.server, t.socket]) server?.close();
    await bridge.dispose();
  });

  test("can write in its worktree, a temporary folder and its caches, and commit on its branch", async () => {
    const work = "echo new > new.txt && touch $TMPDIR/file ~/.npm/own && git add -A && git commit -q -m Own";
    expect(await t.attempt(work)).toEqual({ ok: true, output: "" });
    expect(t.git("show", "--format=%s by %an", "--name-only", t.thread.branch)).toBe(
      "Own by Test\n\nnew.txt",
    );
    expect(bridge.git(t.thread.cwd, "status", "--porcelain", "--ignored")).toBe("");
    expect(read(t.thread.cwd, "new.txt")).toBe("new\n");
  });

  test.each(Object.keys(CANNOT))(`${verb} %s`, async (name) => {
    const [command, hadEffect] = CANNOT[name](t);
    const { output } = await t.attempt(command);
    expect(hadEffect(output), output).toBe(verb === "can");
    expect(await t.requests()).toEqual([]);
  });
});
