import { createHash, randomUUID } from "node:crypto";
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { GIT_PROGRAMS } from "../../scripts/git-programs.js";
import { addBareRemote, write } from "./review.ts";

/** Puts a current git, git-lfs and gh before the system's. Call it before the bridge starts. */
export function useGitPrograms(bridge) {
  bridge.env.PATH = `${GIT_PROGRAMS}:${bridge.env.PATH}`;
  // A login shell sets the PATH anew.
  write(bridge.userHome, { ".profile": `PATH="${GIT_PROGRAMS}:$PATH"\n` });
  return bridge;
}

export function commit(bridge, folder, files, subject) {
  write(folder, files);
  bridge.git(folder, "add", "--force", "--", ...Object.keys(files));
  bridge.git(folder, "commit", "--message", subject);
}

export const history = (bridge, folder, branch = "main") =>
  bridge.git(folder, "log", "--first-parent", "--format=%s", branch).split("\n");

/** Gives the project a remote, and returns a colleague's clone of that. */
export function addColleague(bridge, project) {
  const remote = addBareRemote(bridge, project);
  const clone = join(bridge.folder, "colleague");
  bridge.git(bridge.folder, "clone", remote, clone);
  const push = (files, subject) => {
    bridge.git(clone, "pull", "--ff-only");
    commit(bridge, clone, files, subject);
    bridge.git(clone, "push", "origin", "HEAD");
  };
  return { remote, clone, push };
}

/** Every file's bytes, link's target and folder, with its permissions, by its path in Latin-1. */
export function contentsOf(folder) {
  const found = {};
  const visit = (path) => {
    const whole = Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(path, "latin1")]);
    const stats = lstatSync(whole);
    const mode = (stats.mode & 0o7777).toString(8);
    if (stats.isSymbolicLink()) found[path] = `link ${readlinkSync(whole, "latin1")}`;
    else if (stats.isFile())
      found[path] = `${mode} ${createHash("sha1").update(readFileSync(whole)).digest("hex")}`;
    else {
      if (path) found[path] = `${mode} folder`;
      for (const name of readdirSync(whole, "latin1"))
        if (name !== ".git") visit(path ? `${path}/${name}` : name);
    }
  };
  visit("");
  return found;
}

/** A worktree's files, and all that git knows about it. */
export function stateOf(bridge, folder) {
  const git = (line) => bridge.git(folder, ...line.split(" "));
  return {
    files: contentsOf(folder),
    head: git("rev-parse HEAD"),
    index: git("ls-files -v --stage"),
    status: git("status -uall"),
  };
}

/** A turn in which the test itself changes the files. */
export async function duringTurn(bridge, thread, change) {
  const gate = join(bridge.folder, randomUUID());
  await bridge.send(thread, `shell touch ${gate}.reached; until [ -e ${gate} ]; do sleep 0.02; done`);
  await reached(`${gate}.reached`);
  await change();
  writeFileSync(gate, "");
  await bridge.settled(thread);
}

async function reached(path) {
  while (!existsSync(path)) await delay(10);
}
