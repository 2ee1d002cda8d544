import type { Project } from "@trestle/protocol/project";
import type { Task } from "@trestle/protocol/task";
import type { Thread } from "@trestle/protocol/thread";
import type { TaskCreation, ThreadsAndTasks } from "../model/threads-and-tasks.ts";

// Fixed, so that a scenario can name them.
const PROJECT_ID = "00000000-0000-4000-8000-000000000000";
const threadId = (number: number): string => `00000000-0000-4000-8000-${String(number).padStart(12, "0")}`;
const PROVIDER = { key: "test", label: "test", offered: true, isDefault: true, autoApprove: true };

export interface MemoryThreadsAndTasks extends ThreadsAndTasks {
  /** What is there from the start. */
  sample: { task: Task; thread: Thread };
}

/** One project in `folder`, with a task and a thread on it. What a user would see goes to `tell`. */
export function createMemoryThreadsAndTasks(
  folder: string,
  tell: (text: string) => void,
): MemoryThreadsAndTasks {
  const project: Project = {
    id: PROJECT_ID,
    name: "test",
    path: folder,
    hidden: false,
    repositories: [],
    landBy: "merge",
    checksTurns: false,
  };
  const tasks = new Map<string, Task>();
  const threads: Thread[] = [];
  const creations = new Map<string, TaskCreation>();
  const syncedBy = new Map<string, string>();
  const seqs = new Map<string, number>();
  const usedKeys = new Set<string>();

  const change = (id: string, fields: Partial<Thread>): void =>
    void Object.assign(threads.find((one) => one.id === id) ?? {}, fields);
  const saveTask = (key: string, fields: Partial<Task>): Task => {
    const given = Object.entries(fields).filter(([, value]) => value !== undefined);
    const task = {
      ...(tasks.get(key) ?? blankTask(key)),
      ...Object.fromEntries(given),
      updatedAt: Date.now(),
    };
    tasks.set(key, task);
    return task;
  };
  const addTask = (details: Partial<Task>): Task => {
    let number = 1;
    while (tasks.has(`TEST-${number}`)) number++;
    return saveTask(`TEST-${number}`, { projectId: project.id, ...details });
  };
  const startTask = (key: string): Thread => {
    const thread = threadOn(saveTask(key, { status: "in_progress" }), threadId(threads.length + 1), folder);
    threads.push(thread);
    return thread;
  };
  const thread = startTask(addTask({ title: "A sample task" }).key);

  return {
    sample: { task: saveTask("TEST-1", {}), thread },
    projects: () => [project],
    threads: () => threads,
    findThread: (id) => threads.find((one) => one.id === id),
    providers: async () => [PROVIDER],
    prompt: (id, text) => tell(`Prompted ${id}: ${text}`),
    advise: (id, { text }) => tell(`Advised ${id}: ${text}`),
    tellOwner: (_, { text }) => tell(`Told the owner: ${text}`),
    findTask: (key) => tasks.get(key),
    hasThread: (key) => threads.some(({ taskKey }) => taskKey === key),
    createTask(task, request) {
      const creation = { ...request, task: addTask(task) };
      creations.set(request.operationId, creation);
      return creation;
    },
    moveTask: (key, status) => saveTask(key, { status }),
    startTask: async ({ key }) => startTask(key),
    creations: {
      find: (_, operationId) => creations.get(operationId),
      pending: () => [...creations.values()].filter(({ start }) => start?.state === "pending"),
      update: (creation) => void creations.set(creation.operationId, creation),
    },
    synced: {
      ownerOf: (key) => (tasks.has(key) ? (syncedBy.get(key) ?? null) : undefined),
      save(pluginId, key, change) {
        syncedBy.set(key, pluginId);
        return saveTask(key, change);
      },
    },
    agents: {
      threadsOf: () => [],
      destroyedOf: () => [],
      lastSeq: (id) => seqs.get(id) ?? 0,
      saveSeq: (id, seq) => void seqs.set(id, seq),
    },
    control: {
      async create({ id, title = "A new thread", message }) {
        const made = threads.find((one) => one.id === id) ?? { ...thread, id, title, taskKey: null };
        if (!threads.includes(made) && threads.push(made)) tell(`Started ${id}: ${message?.text ?? ""}`);
        return made;
      },
      send: (id, { text }) => tell(`Prompted ${id}: ${text}`),
      interrupt: async (id) => tell(`Stopped ${id}`),
      archive: async (id) => change(id, { status: "archived" }),
      markUnread: (id) => change(id, { unread: true }),
      transcript: () => ({
        entries: [{ id: 1, role: "user", text: thread.title, at: new Date().toISOString() }],
        before: null,
      }),
      diff: async () => ({ additions: 0, deletions: 0, files: [], patch: null }),
      check: async () => ({ command: null, state: null, output: null }),
    },
    // The test calls hooks itself, so no turn or schedule is ever due.
    marks: {
      nextTurn: () => undefined,
      heardTurn() {},
      lastRun: () => undefined,
      ran() {},
      hasUsed: (_, key) => usedKeys.has(key),
      used: (_, key) => void usedKeys.add(key),
    },
    forget: () => creations.clear(),
    // The test sends its own events, so that each has a check.
    listen: () => () => {},
  };
}

function blankTask(key: string): Task {
  const now = Date.now();
  return {
    ...{ key, projectId: null, title: key, description: "", status: "todo", priority: 0, tags: [] },
    ...{ parentKey: null, blockedBy: [], baseBranch: null, rank: 0, createdAt: now, updatedAt: now },
  };
}

function threadOn({ key, title, updatedAt }: Task, id: string, cwd: string): Thread {
  return {
    ...{ id, projectId: PROJECT_ID, title, taskKey: key, provider: PROVIDER.key, kind: "acp" },
    ...{
      branch: key.toLowerCase(),
      baseBranch: "main",
      cwd,
      worktree: true,
      port: null,
      preview: null,
      repositories: [],
    },
    ...{ landed: false, freed: false, changedFiles: 0, additions: 0, deletions: 0 },
    ...{ pull: null, pinned: false, snoozedUntil: null },
    ...{ check: null, fixing: null, landing: null, attemptId: null },
    ...{
      status: "active",
      activity: "idle",
      attention: null,
      turn: null,
      halt: null,
      usageLimit: null,
      waitsForSetup: false,
      options: {},
      unread: false,
      setup: null,
      setupProblem: null,
    },
    ...{ mode: "approval-required", plan: false, model: null, effort: null, createdAt: updatedAt, updatedAt },
  };
}
