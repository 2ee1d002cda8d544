/** Helpers for one project's tasks on a running bridge. */
export async function taskBoard(bridge, name = "app") {
  const project = await bridge.addProject(name);
  const get = (key) => bridge.api.tasks.get.query({ key });
  return {
    bridge,
    project,
    get,
    add: (title, more = {}) => bridge.api.tasks.create.mutate({ projectId: project.id, title, ...more }),
    edit: (key, change) => bridge.api.tasks.edit.mutate({ key, ...change }),
    move: (key, status, before) => bridge.api.tasks.move.mutate({ key, status, before }),
    start: (key, more = {}) => bridge.api.tasks.start.mutate({ key, ...more }),
    status: async (key) => (await get(key)).status,
    threadStatus: async ({ id }) => (await bridge.api.threads.get.query({ threadId: id })).status,
  };
}

/** Makes a task's title the whole prompt, so that it picks the test agent's behaviour. */
export const TITLE_AS_PROMPT = { task_management: { templates: { prompt: "{title}" } } };
