import type { Plugin } from "./plugin.ts";

/** What "trestle plugin test" is asked to do. Paths are as the user typed them. */
export interface PluginTest {
  folder: string;
  scenarios: string[];
  providerTurn: string | null;
  /** Resolves if the user gives up on the test. */
  interrupted: Promise<unknown>;
  onCheck(check: TestCheck): void;
}

export interface TestCheck {
  name: string;
  ok: boolean;
  /** What is asked of the plugin, as a sentence. */
  rule: string;
  /** What it did. For a failure, with the frame that broke the rule if there is one. */
  detail: string;
}

export interface TestReport {
  ok: boolean;
  /** Null if its manifest could not be read. */
  plugin: Pick<Plugin, "id" | "name" | "version" | "format"> | null;
  /** A failure is the last. */
  checks: TestCheck[];
  /** The end of the plugin's log. */
  log: string[];
}
