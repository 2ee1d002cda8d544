import { improvise } from "./agent.ts";
import { configureGit } from "./review.ts";

/** It fails while a file says BROKEN, or has a conflict's marker. */
const CHECK_SCRIPT = "! grep -rnE 'BROKEN|^<<<<<<<' src\n";

/** Keeps both sides of a conflict and mends what is broken, and leaves the rest to Trestle. */
export const MENDING = "sed -i -E '/^(<<<<<<<|=======|>>>>>>>)/d; s/BROKEN/mended/' src/*";

/** A project whose check is allowed, and whose agents mend what they are handed. */
export async function checkedProject(
  bridge,
  { check = "sh check.sh", files = {}, checksTurns = true, radar = false } = {},
) {
  configureGit(bridge);
  improvise(bridge, MENDING);
  // Its notices would come at any time.
  if (!radar) await bridge.api.plugins.disable.mutate({ id: "conflict-radar" });
  const project = await bridge.addProject("app", {
    "check.sh": CHECK_SCRIPT,
    "src/list.txt": "first\n",
    ...files,
  });
  await bridge.api.workspace.saveRecipe.mutate({ projectId: project.id, recipe: { check } });
  bridge.git(project.path, "add", "--all");
  bridge.git(project.path, "commit", "--message", "Add a check");
  await bridge.api.projects.update.mutate({ projectId: project.id, checksTurns });
  /** A thread whose agent has run a command. */
  const worked = async (title, command) =>
    bridge.settled(await bridge.newThread(project, `shell ${command}`, { title, mode: "full-access" }));
  return { project, worked };
}

/** Resolves with the thread once it is so. */
export function becomes(bridge, { id }, isSo) {
  return new Promise((resolve, reject) => {
    const onData = (thread) => {
      if (!isSo(thread)) return;
      subscription.unsubscribe();
      resolve(thread);
    };
    const subscription = bridge.api.threads.watchOne.subscribe({ threadId: id }, { onData, onError: reject });
  });
}

/** A shell command that ends once the file exists. */
export const untilExists = (path) => `until [ -e ${path} ]; do sleep 0.02; done`;
