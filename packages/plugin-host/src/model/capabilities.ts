/**
 * What a plugin can be granted, each in the words that the user is shown before turning it on.
 * The keys are as the manifests of both formats spell them, and as grants are stored.
 */
export const CAPABILITIES = {
  settings: "Keep settings of its own",
  "projects.read": "See your projects and their folders",
  "sessions.read": "See your threads' names, branches and status",
  "sessions.repository-context": "See where a thread's worktree is",
  "sessions.prompt": "Send messages to the agent of any thread",
  "sessions.actions": "Add actions to the menu of threads",
  "sessions.advisories": "Show notices in threads and marks on their rows",
  "sessions.complete": "Ask you to wrap up a thread",
  "sessions.start": "Launch agents with full access, without asking you",
  "session-events": "Hear when a thread's status changes or its turn ends",
  "tasks.read": "Read tasks",
  "tasks.create": "Create tasks",
  "tasks.transition": "Change the status of a thread's task",
  "tasks.sync": "Keep tasks in step with an outside tracker",
  "task-events": "Hear when tasks change",
  providers: "Run the agents of threads",
  tools: "Give tools to agents",
} as const;

export type Capability = keyof typeof CAPABILITIES;

/** What is wanted and was not granted. Before a plugin has ever been on, there is nothing to compare. */
export const ungranted = (granted: Capability[] | null, wanted: Capability[]): Capability[] =>
  wanted.filter((capability) => granted?.includes(capability) === false);

export const explainCapability = (capability: Capability): string =>
  `${CAPABILITIES[capability]} (${capability})`;
