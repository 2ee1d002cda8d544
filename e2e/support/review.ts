import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const read = (folder, path) => readFileSync(join(folder, path), "utf8");

export function write(folder, files, options) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content, options);
  }
}

export const numbered = (length) => Array.from({ length }, (_, index) => `line ${index + 1}\n`).join("");

/** The scratch user's own git configuration, with an identity. */
export function configureGit(bridge, more = "") {
  write(bridge.userHome, { ".gitconfig": `[user]\nname = Test\nemail = test@localhost\n${more}` });
}

export function addBareRemote(bridge, project) {
  const remote = join(bridge.folder, "remote.git");
  bridge.git(bridge.folder, "init", "--quiet", "--bare", "--initial-branch=main", remote);
  bridge.git(project.path, "remote", "add", "origin", remote);
  bridge.git(project.path, "push", "--quiet", "--set-upstream", "origin", "main");
  return remote;
}

export function addHook(project, name, script) {
  write(project.path, { [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` }, { mode: 0o755 });
}

/** Calls a router's procedures on one thread: `review.undo({ turn: 1 })`. */
export function forThread(
  router,
  { id },
  queries = /^(diff|file|turns|previewUndo|state|conflicts|lastCommit|template|ofThread|list|read|search|locate|lines)$/,
) {
  const call = (name) => (input) =>
    router[name][queries.test(name) ? "query" : "mutate"]({ threadId: id, ...input });
  return new Proxy({}, { get: (_, name) => call(name) });
}

/** A new project with a thread that is at rest. */
export async function startReview(bridge, files, settings) {
  const project = await bridge.addProject("app", files);
  const thread = await bridge.newThread(project, undefined, settings);
  return {
    project,
    thread,
    review: forThread(bridge.api.review, thread),
    landing: forThread(bridge.api.landing, thread),
  };
}
