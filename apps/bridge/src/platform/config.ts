import { Deadlines } from "@trestle/protocol/deadlines";
import { isJsonObject } from "@trestle/protocol/json";
import { ProviderEntry, ProviderKey } from "@trestle/protocol/provider";
import { Refusal } from "@trestle/protocol/refusal";
import { readTextFile } from "@trestle/system/files";
import { parseJson } from "@trestle/system/json";
import { saveFile } from "@trestle/system/synced-files";
import { applyEdits, modify } from "jsonc-parser";
import { z } from "zod";
import { TaskSettings } from "./task-settings.ts";

const DEFAULT_PORT = 4747;
const ACP_REGISTRY = "https://cdn.agentclientprotocol.com/registry/v1/latest/registry.json";

// People paste a whole address. Only its name is compared, so the rest would make it match nothing.
const HostName = z
  .string()
  .trim()
  .transform((text) => text.replace(/^https?:\/\/|\/.*$/gi, "").replace(/^([^:]+):\d+$/, "$1"));

const Settings = z.object({
  name: z.string().trim().min(1).max(100).optional(),
  host: z.string().min(1).default("127.0.0.1"),
  port: z.int().min(0).max(65_535).default(DEFAULT_PORT),
  plugin_node: z.string().min(1).optional(),
  allowed_hosts: z.array(HostName).default([]),
  wildcard_domain: HostName.transform((name) => name.replace(/^\*?\./, "").toLowerCase())
    .pipe(z.hostname())
    .optional(),
  preview_ports: z.array(z.int().min(1).max(65_535)).default([]),
  providers: z.record(ProviderKey, ProviderEntry).default({}),
  default_provider: z.string().optional(),
  extra_path_dirs: z.array(z.string()).default([]),
  task_management: TaskSettings,
  terminal_silence_seconds: z.number().positive().max(3600).default(5),
  editor: z.string().trim().min(1).optional(),
  agent_idle_minutes: z.number().positive().max(10_080).default(15),
  parallel_checks: z.int().min(1).max(64).default(2),
  fix_rounds: z.int().min(1).max(20).default(3),
  agent_registry: z.url({ protocol: /^https?$/ }).default(ACP_REGISTRY),
  deadlines: Deadlines,
});
export type Settings = z.infer<typeof Settings>;

/** The keys, at any depth, that parsing has left out. */
function droppedKeys(written: unknown, parsed: unknown): string[] {
  if (!isJsonObject(written) || !isJsonObject(parsed)) return [];
  return Object.entries(written).flatMap(([key, value]) =>
    Object.hasOwn(parsed, key) ? droppedKeys(value, parsed[key]).map((inner) => `${key}.${inner}`) : key,
  );
}

/** `config.json`. The user edits it too, so changes go through its text and keep their comments. */
export class Config {
  current: Settings;

  constructor(readonly path: string) {
    this.current = this.parse(this.readText());
  }

  /** Throws, and keeps the last good settings, if the file is broken. */
  reload(): Settings {
    this.current = this.parse(this.readText());
    return this.current;
  }

  /** Sets one value, or removes it when `value` is undefined. */
  edit(location: [keyof Settings, ...string[]], value: unknown): void {
    const before = this.readText();
    this.parse(before);
    const formattingOptions = { insertSpaces: true, tabSize: 2 };
    const after = applyEdits(before, modify(before, location, value, { formattingOptions }));
    const settings = this.parse(after);
    saveFile(this.path, after, { mode: 0o600 });
    this.current = settings;
  }

  /** A misspelt key does nothing, and is not refused: the file may come from PlaneAI or a newer Trestle. */
  warnings(): string[] {
    return droppedKeys(parseJson(this.path, this.readText(), "jsonc"), this.current)
      .filter((key) => key !== "$schema")
      .map((key) => `${this.path}: Trestle has no setting ${JSON.stringify(key)}, and ignores it.`);
  }

  private readText(): string {
    return readTextFile(this.path) ?? "";
  }

  private parse(text: string): Settings {
    const parsed = Settings.safeParse(parseJson(this.path, text, "jsonc") ?? {});
    if (parsed.success) return parsed.data;
    const problems = z.prettifyError(parsed.error);
    throw new Refusal("BAD_REQUEST", `${this.path} has a wrong value. Correct or remove it:\n${problems}`);
  }
}
