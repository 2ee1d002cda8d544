interface Template {
  summary: string;
  /** What it is built and tested with, beyond the SDK. Null if it runs as it is written. */
  build: Record<string, string> | null;
  /** What `npm pack` puts in the `.tgz`. */
  files: string[];
  tryIt(name: string): string;
}

const TOOLS = { "@types/node": "^20.19.0", typescript: "^7.1.2", vite: "^8.4.5", vitest: "^4.1.12" };
const DOM = { "happy-dom": "^21.0.4" };
const REACT = {
  "@types/react": "^19.3.0",
  "@types/react-dom": "^19.3.0",
  react: "^19.3.0",
  "react-dom": "^19.3.0",
};

const T3_FILES = ["t3-plugin.json", "dist", "assets", "styles", "themes"];
const PLANEAI_FILES = ["planeai-plugin.json", "dist"];

/** Each has its files in a folder of its name under `templates`. */
export const TEMPLATES = {
  panel: {
    summary: "A React panel beside each thread, with a server half (T3 Code's format)",
    build: { ...TOOLS, ...DOM, ...REACT },
    files: T3_FILES,
    tryIt: (name) => `Open a thread, and choose ${name} in its right panel.`,
  },
  tools: {
    summary: "Tools for agents (T3 Code's format)",
    build: TOOLS,
    files: T3_FILES,
    tryIt: () => "Ask an agent to remember something, in a thread with Full access.",
  },
  members: {
    summary: "One small use of each of Trestle's own members, to keep or delete (Trestle only)",
    build: { ...TOOLS, ...DOM, ...REACT },
    files: T3_FILES,
    tryIt: () => "Send /explain and a file's name in a thread.",
  },
  theme: {
    summary: "A theme and styles, with no code (T3 Code's format)",
    build: null,
    files: T3_FILES,
    tryIt: (name) => `Choose ${name} under Settings → Appearance.`,
  },
  sidecar: {
    summary: "A backend with host callbacks, and a UI in plain DOM (PlaneAI's format)",
    build: { ...TOOLS, ...DOM },
    files: PLANEAI_FILES,
    tryIt: (name) => `Open a thread, and choose ${name} in its title bar.`,
  },
  provider: {
    summary: "An agent of your own, with its own chat UI (PlaneAI's format)",
    build: { ...TOOLS, ...DOM },
    files: PLANEAI_FILES,
    tryIt: (name) => `Start a thread with ${name} as its agent.`,
  },
} satisfies Record<string, Template>;

export type TemplateName = keyof typeof TEMPLATES;
