import { z } from "zod";
import { Grants } from "./sandbox.ts";

export const ProviderKey = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_-]{0,63}$/i, "Use up to 64 letters, digits, hyphens and underscores");

/** Also the key of a plugin's provider, which is `<plugin id>:<provider id>`. */
export const AnyProviderKey = z.union([ProviderKey, z.string().regex(/^[a-z0-9-]{1,100}:[a-z0-9-]{1,100}$/)]);

/** The kinds that a user can define. */
export const CommandKind = z.enum(["acp", "terminal"]);
export type CommandKind = z.infer<typeof CommandKind>;
export type ProviderKind = CommandKind | "plugin";

/** A provider as the user defines it, in `config.json` or through the app. */
export const ProviderEntry = z.lazy(() =>
  z.object({
    /** PlaneAI's entries have no kind, and run in a terminal. */
    kind: CommandKind.default("terminal"),
    label: z.string().trim().min(1).max(60).optional(),
    command: z.string().trim().min(1),
    args: z.array(z.string()).optional(),
    env: z.record(z.string(), z.string()).optional(),
    yolo_flag: z.string().nullish(),
    resume_command: z.string().nullish(),
    /** For a program that can be told a conversation's id: the flag that begins one, and the flag that resumes it. */
    id_flags: z.object({ start: z.string().min(1), resume: z.string().min(1) }).nullish(),
    prompt_command: z.string().nullish(),
    /** What it needs in a sandbox, such as its model service. */
    sandbox: Grants.optional(),
  }),
);
export type ProviderEntry = z.infer<typeof ProviderEntry>;

export interface Choice {
  id: string;
  label: string;
  description: string | null;
}

export interface ChoiceList {
  current: string | null;
  choices: Choice[];
}

export interface SlashCommand {
  name: string;
  description: string;
  hint: string | null;
}

/** One of an agent's own settings, besides its model and effort. A switch has no choices. */
export interface AgentOption {
  id: string;
  label: string;
  description: string | null;
  current: string | boolean;
  choices: Choice[];
}

/** How much of an allowance, such as a plan's weekly one, has been used. */
export interface QuotaMeter {
  label: string;
  usedPercent: number | null;
  resetsAt: number | null;
  exceeded: boolean;
}

/** What an agent says it offers. Known only once it has run. */
export interface AgentOffer {
  models: ChoiceList;
  efforts: ChoiceList;
  options: AgentOption[];
  commands: SlashCommand[];
}

export interface ProviderInfo {
  key: string;
  label: string;
  kind: ProviderKind;
  /** For that kind: the plugin's name, and whether the agent can be told not to ask. */
  plugin?: { name: string; autoApprove: boolean };
  available: boolean;
  /** Defined in `config.json`, and so removable. */
  custom: boolean;
  isDefault: boolean;
  commandLine: string[];
  foundAt: string | null;
  install: string | null;
  /** Trestle can install it into the home folder. */
  installable: boolean;
  signIn: string | null;
  /** Its last start was refused for want of a sign-in. */
  signedOut: boolean;
  offer: AgentOffer | null;
}
