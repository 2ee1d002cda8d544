import type { ScriptName } from "@trestle/protocol/workspace";
import type { Command } from "commander";
import type { Api } from "./connection.ts";
import { canAsk, confirm } from "./invocation.ts";
import { printable } from "./output.ts";

export const withAllow = (command: Command): Command =>
  command.option("--allow", "consent to the command, if it is new or has changed");

/** Shows a project's command that is new or has changed, and allows it if the user does. */
export async function obtainConsent(
  api: Api,
  threadId: string,
  name: ScriptName,
  allow = false,
): Promise<void> {
  const script = await api.workspace.script.query({ threadId, name });
  if (!script || script.allowed) return;
  console.error(`This project's ${name} command is new or has changed:\n  ${printable(script.command)}`);
  const { touched = [] } = name === "check" ? await api.checks.report.query({ threadId }) : {};
  if (touched.length > 0) console.error(printable(`The thread has changed ${touched.join(", ")}.`));
  if (!allow && !(canAsk() && (await confirm("Allow it?"))))
    throw new Error("Nothing was run. Pass --allow to consent to it.");
  await api.workspace.allow.mutate({ threadId, name, consent: script.fingerprint });
  console.error("It is now allowed.");
}
