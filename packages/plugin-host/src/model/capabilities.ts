import type { MemberCapability } from "@trestle/protocol/plugin-api/members";

/**
 * What a plugin can be granted, each in the words that the user is shown before turning it on.
 * The keys are as the manifests of both formats spell them, and as grants are stored.
 */
export const PLANEAI_CAPABILITIES = {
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

/** Trestle's own, which either format lists under its manifest's `trestle` key. */
export const MEMBER_CAPABILITIES: Record<MemberCapability, string> = {
  "turns.observe": "Hear of every turn that ends",
  "turns.intercept": "Read, change and block your messages to agents",
  "requests.answer": "Approve, reject and answer agents' requests in your place",
  "threads.read": "Read your threads, with their conversations, changes and checks",
  "threads.write": "Start, stop and archive threads, and send messages to any agent",
  "threads.notify": "Put notices in threads",
  "commands.register": "Add slash commands, which can write the agent's prompt",
  "agents.instruct": "Give instructions to agents",
  "providers.register": "Add agents, which run with your rights when you choose them",
  schedule: "Run on a schedule",
  "http.route": "Receive webhooks at this bridge's address",
};

const CAPABILITIES = { ...PLANEAI_CAPABILITIES, ...MEMBER_CAPABILITIES };

export const namesOf = <Name extends string>(table: Record<Name, string>): Name[] =>
  Object.keys(table) as Name[];

export type Capability = keyof typeof CAPABILITIES;

/** What is wanted and was not granted. Before a plugin has ever been on, there is nothing to compare. */
export const ungranted = (granted: Capability[] | null, wanted: Capability[]): Capability[] =>
  wanted.filter((capability) => granted?.includes(capability) === false);

export const explainCapability = (capability: Capability): string =>
  `${CAPABILITIES[capability]} (${capability})`;
