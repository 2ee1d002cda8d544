import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { PluginHost } from "@trestle/plugin-host/host/host";
import { Refusal } from "@trestle/protocol/refusal";
import type { Thread } from "@trestle/protocol/thread";
import { isInside, resolveLinks } from "@trestle/system/files";
import { z } from "zod";
import { resolveFolder } from "../../platform/folders.ts";
import { installedPath } from "../../platform/installation.ts";
import type { UserPrograms } from "../../runtime/user-programs.ts";
import { mayWrite } from "../access/policy.ts";
import { type BuiltIn, builtIn } from "./built-in.ts";

const TEST_DEADLINE_MS = 120_000;
const LOG_LINES = 100;

// biome-ignore format: a list of names
const PAGES = [
  "plugins-by-agents", "server-halves", "web-halves", "plugin-hooks", "plugin-sdk", "plugin-test", "first-plugin", "first-hook", "sandbox",
  "sidecar-plugins", "sidecar-ui", "provider-plugins",
] as const;

const Folder = z
  .string()
  .max(4096)
  .describe("The plugin's folder, with its manifest. A relative path is from your own folder");

const fromOwn = (path: string, caller: Thread | undefined): string =>
  caller ? resolve(caller.cwd, path) : path;

/** For an agent that writes a plugin. None of them turns one on. */
export const pluginTools = (plugins: PluginHost, programs: UserPrograms): BuiltIn[] => [
  builtIn({
    name: "plugin_reference",
    access: "read",
    answersInText: true,
    description:
      "Read how to write a plugin for Trestle, the app that you run in: a panel, page, button, badge, slash command, hook or tool. Call it with no page first.",
    input: { page: z.enum(PAGES).default(PAGES[0]) },
    run: ({ page }) => readFile(installedPath(`docs/${page}.md`), "utf8"),
  }),
  builtIn({
    name: "plugin_test",
    access: "write",
    unlessFullAccess: "asks",
    description:
      "Check a plugin that you have written against its format's contract. This runs its backend once, with the user's rights.",
    input: {
      path: Folder,
      scenario: z.string().max(4096).optional().describe("A .jsonl file of calls to make"),
    },
    async run({ path, scenario }, { caller, signal }) {
      const scenarios = scenario ? ["--scenario", fromOwn(scenario, caller)] : [];
      const folder = await resolveFolder(fromOwn(path, caller));
      const args = [
        installedPath("apps/cli/dist/trestle.js"),
        "plugin",
        "test",
        "--package",
        folder,
        ...scenarios,
      ];
      const { code, output } = await programs.run(process.execPath, args, {
        deadlineMs: TEST_DEADLINE_MS,
        signal,
      });
      return { ok: code === 0, output };
    },
  }),
  builtIn({
    name: "plugin_link",
    access: "write",
    unlessFullAccess: "asks",
    description:
      "Add a plugin's folder to Trestle, turned off. Only the user can turn it on, in Settings → Plugins. From then on, it reloads when you change its files.",
    input: { path: Folder },
    async run({ path }, { caller }) {
      const folder = await resolveFolder(fromOwn(path, caller));
      const { id, state, error, notes } =
        plugins.list().find(({ linkedPath }) => linkedPath === folder) ?? (await plugins.link(folder));
      return { id, state, error, notes };
    },
  }),
  builtIn({
    name: "plugin_log",
    access: "read",
    description:
      "Read the state and the log of a plugin that is linked from your folder. The log has its web half's errors too.",
    input: { id: z.string().max(100) },
    async run({ id }, { caller, session }) {
      const { row, log } = plugins.require(id);
      const isOwn = caller && row.linkedPath && isInside(resolveLinks(caller.cwd), row.linkedPath);
      if (!isOwn && !mayWrite(session, caller))
        throw new Refusal(
          "FORBIDDEN",
          "That plugin is not linked from your folder, so its log needs Full access.",
        );
      const lines = (await log.list()).slice(-LOG_LINES).map(({ level, text }) => `${level}: ${text}`);
      return { state: row.state, error: row.error, notes: row.notes, log: lines };
    },
  }),
];
