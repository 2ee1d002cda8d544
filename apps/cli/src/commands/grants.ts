import { explainGrants, joinGrants } from "@trestle/protocol/grants";
import type { Plugin } from "@trestle/protocol/plugin";
import { messageOf } from "@trestle/protocol/refusal";
import type { Grants, PluginConfinement, ProjectGrants } from "@trestle/protocol/sandbox";
import type { Command } from "commander";
import type { Api } from "../connection.ts";
import { ask, collect, readText, wholePath } from "../invocation.ts";
import { printable } from "../output.ts";

interface ProjectFlags {
  set?: string;
  accept?: boolean;
  read?: string[];
  write?: string[];
  host?: string[];
  variable?: string[];
}

/** Its variables are listed only if it has any. */
type PluginReach = { enforced: boolean } & ({ all: true } | Partial<Grants>);

const section = (title: string, lines: string[]): string[] =>
  lines.length > 0 ? [title, ...lines.map((line) => `  ${line}`)] : [];

/** The bridge checks what it holds. */
async function parseFlag<Value>(argument: string): Promise<Value> {
  const text = await readText(argument);
  try {
    return JSON.parse(text) as Value;
  } catch (error) {
    throw new Error(`--set is not valid JSON: ${messageOf(error)}`);
  }
}

async function changeProject(api: Api, projectId: string, flags: ProjectFlags): Promise<ProjectGrants> {
  const { set, accept, read = [], write = [], host: hosts, variable: variables } = flags;
  if (set !== undefined) await api.sandbox.saveGrants.mutate({ projectId, grants: await parseFlag(set) });
  const known = await api.sandbox.grants.query({ projectId });
  if (accept && known.problem) throw new Error(known.problem);
  const added = joinGrants(
    { read: read.map(wholePath), write: write.map(wholePath), hosts, variables },
    accept ? known.asked : {},
  );
  if (explainGrants(added).length === 0) return known;
  return api.sandbox.saveGrants.mutate({
    projectId,
    grants: joinGrants(known.granted, added),
    replacing: known.granted,
  });
}

export function addProjectGrantsCommand(project: Command): void {
  project
    .command("grants <id>")
    .description("show or change what its sandboxes may use besides their own files")
    .option("--read <path>", "add a file or folder to read; may be repeated", collect)
    .option("--write <path>", "add one to change; may be repeated", collect)
    .option("--host <host>", "add a host to connect to; may be repeated", collect)
    .option("--variable <name>", "add one of your variables; may be repeated", collect)
    .option("--accept", "add all that its trestle.json asks for")
    .option("--set <json>", "replace them all; - reads standard input")
    .action((projectId: string, flags: ProjectFlags, command: Command) =>
      ask(
        command,
        (api) =>
          changeProject(api, projectId, flags).then(({ granted, ...rest }) => ({ ...granted, ...rest })),
        ({ asked, problem, ...granted }) =>
          printable(
            [
              ...section("Its sandboxes may also:", explainGrants(granted)),
              ...section("Its trestle.json asks for this, which --accept grants:", explainGrants(asked)),
              ...(problem ? [problem] : []),
            ].join("\n") || "Its sandboxes have been granted nothing more.",
          ),
      ),
    );
}

function reachOf({ sandbox }: Plugin): PluginReach {
  const enforced = !sandbox?.problem;
  if (!sandbox) return { enforced, read: [], write: [], hosts: [] };
  if (!sandbox.grants) return { enforced, all: true };
  const { variables, ...grants } = sandbox.grants;
  return { enforced, ...grants, ...(variables.length > 0 && { variables }) };
}

/** A line each. */
export function describeSandbox({ sandbox }: Plugin): string[] {
  if (!sandbox) return ["It has no backend, so it uses no files."];
  const { grants, problem, refused } = sandbox;
  const more = grants ? section("It may also:", explainGrants(grants)) : [];
  return [
    ...(problem ? [`Not confined. ${problem} With a sandbox:`] : []),
    grants
      ? "It is confined to its own folders."
      : "It may use your files and the network, but not Trestle's home.",
    ...more,
    ...section(
      "It was refused:",
      refused.map(({ kind, target }) => `${kind === "hosts" ? "A connection" : "A write"} to ${target}`),
    ),
  ];
}

export function addPluginGrantsCommand(plugin: Command): void {
  plugin
    .command("grants <id>")
    .description("show or change what its backend may use, and see what it was refused")
    .option(
      "--set <json>",
      '{"read": [], "write": [], "hosts": []} confines it, {"all": true} does not, and null goes by what it declares',
    )
    .action((id: string, { set }: { set?: string }, command: Command) => {
      let row: Plugin;
      const work = async (api: Api): Promise<PluginReach> => {
        if (set !== undefined)
          await api.plugins.confine.mutate({
            id,
            confinement: await parseFlag<PluginConfinement | null>(set),
          });
        row = await api.plugins.read.query({ id });
        return reachOf(row);
      };
      return ask(command, work, () =>
        printable([...describeSandbox(row), row.error ?? []].flat().join("\n")),
      );
    });
}
