import { isJsonObject } from "@trestle/protocol/json";
import { type DiscoveredRepository, isGitUrl, type LogEntry, type Plugin } from "@trestle/protocol/plugin";
import { messageOf } from "@trestle/protocol/refusal";
import type { Command } from "commander";
import type { Api } from "../connection.ts";
import { ask, canAsk, confirm, readText, wholePath } from "../invocation.ts";
import { fields, printable, styled, table } from "../output.ts";
import { addPluginGrantsCommand, describeSandbox } from "./grants.ts";
import { addNewCommand } from "./plugin-new.ts";
import { addPluginTestCommand } from "./plugin-test.ts";

const SWITCHES = [
  ["enable", "turn a plugin on, and wait for it to start"],
  ["disable", "turn a plugin off"],
  ["reload", "read a plugin's files again and restart it"],
] as const;

export function addPluginCommands(program: Command): void {
  const plugin = program.command("plugin").description("install, run and call plugins");

  addNewCommand(plugin);

  plugin
    .command("install <source>")
    .description(
      "copy in or update a plugin from a folder or .tgz on the bridge's machine, or a git URL[#REF]",
    )
    .action((source: string, _, command: Command) => {
      const path = isGitUrl(source) ? source : wholePath(source);
      return ask(
        command,
        async (api) => reportFailure(await api.plugins.install.mutate({ path })),
        describeAdded,
      );
    });

  plugin
    .command("discover")
    .description("search GitHub, with your gh, for repositories that call themselves plugins")
    .action((_, command: Command) => ask(command, (api) => api.plugins.discover.query(), describeFound));

  plugin
    .command("link <dir>")
    .description("run a plugin folder in place, and reload it when it changes")
    .action((path: string, _, command: Command) =>
      ask(command, (api) => api.plugins.link.mutate({ path: wholePath(path) }), describeAdded),
    );

  plugin
    .command("list")
    .description("list the plugins")
    .action((_, command: Command) => ask(command, (api) => api.plugins.list.query(), describeAll));

  for (const [name, description] of SWITCHES) {
    plugin
      .command(`${name} <id>`)
      .description(description)
      .action((id: string, _, command: Command) =>
        ask(command, async (api) => reportFailure(await api.plugins[name].mutate({ id })), describe),
      );
  }

  addPluginGrantsCommand(plugin);

  plugin
    .command("rollback <id>")
    .description("go back to the version before the last update, with the settings and secrets that it had")
    .action((id: string, _, command: Command) => ask(command, (api) => rollBack(api, id), describe));

  plugin
    .command("remove <id>")
    .description("erase an installed plugin with its settings and data; a linked one is only unlinked")
    .action((id: string, _, command: Command) =>
      ask(command, (api) => remove(api, id, "any"), describeRemoved),
    );

  plugin
    .command("unlink <id>")
    .description("stop using a linked folder, and keep the plugin's settings and data")
    .action((id: string, _, command: Command) =>
      ask(command, (api) => remove(api, id, "linked"), describeRemoved),
    );

  plugin
    .command("logs <id>")
    .description("print a plugin's log")
    .option("-f, --follow", "keep printing as it grows; with --json, a line for each entry")
    .action((id: string, flags: { follow?: boolean }, command: Command) =>
      ask(
        command,
        (api) =>
          flags.follow ? followLog(api, id, command.optsWithGlobals().json) : api.plugins.log.query({ id }),
        (entries) => entries.map(describeEntry).join("\n") || "The log is empty.",
      ),
    );

  plugin
    .command("settings <id>")
    .description("show a plugin's settings, with secrets hidden")
    .option("--set <json>", "an object to merge in first, where null deletes a key; - reads standard input")
    .action(async (id: string, flags: { set?: string }, command: Command) => {
      const patch = flags.set === undefined ? undefined : await readJson(flags.set, command);
      if (patch !== undefined && !isJsonObject(patch))
        return command.error("error: --set takes a JSON object.");
      const work = async (api: Api): Promise<unknown> =>
        (await (patch ? api.plugins.saveSettings.mutate({ id, patch }) : api.plugins.settings.query({ id })))
          .values;
      await ask(command, work, describeJson);
    });

  plugin
    .command("call <id> <method> [json]")
    .description("call a plugin's method as its UI would; - reads the input from standard input")
    .action(async (id: string, method: string, json: string | undefined, _, command: Command) => {
      const input = json === undefined ? undefined : await readJson(json, command);
      await ask(command, (api) => api.plugins.invoke.mutate({ id, method, input }), describeJson);
    });

  addPluginTestCommand(plugin);
}

async function readJson(argument: string, command: Command): Promise<unknown> {
  const text = await readText(argument);
  try {
    return JSON.parse(text);
  } catch (error) {
    return command.error(`error: that is not valid JSON. ${messageOf(error)}`);
  }
}

/** The plugin is still printed, since a script may want its row. */
function reportFailure(plugin: Plugin): Plugin {
  if (plugin.state !== "failed") return plugin;
  console.error(printable(`${plugin.name} is not running. ${plugin.error}`));
  process.exitCode = 1;
  return plugin;
}

async function rollBack(api: Api, id: string): Promise<Plugin> {
  const to =
    (await api.plugins.list.query()).find((plugin) => plugin.id === id)?.previousVersion ?? undefined;
  const question = `Go back to ${to}, and undo the changes to its settings and secrets since the update?`;
  if (to && canAsk() && !(await confirm(printable(question)))) throw new Error("Nothing was rolled back.");
  return reportFailure(await api.plugins.rollBack.mutate({ id, to }));
}

interface Removal {
  id: string;
  dataKept: boolean;
  bundled?: boolean;
}

async function remove(api: Api, id: string, kind: "any" | "linked"): Promise<Removal> {
  const found = (await api.plugins.list.query()).find((plugin) => plugin.id === id);
  if (found?.linkedPath === null) {
    if (kind === "linked")
      throw new Error(`"${id}" is installed, not linked. "trestle plugin remove" erases it.`);
    const what = found.bundled ? "'s" : " with its";
    if (canAsk() && !(await confirm(`Erase ${printable(found.name)}${what} settings, secrets and data?`)))
      throw new Error("Nothing was removed.");
  }
  await api.plugins.remove.mutate({ id });
  return { id, dataKept: found?.linkedPath !== null, ...(found?.bundled && { bundled: true }) };
}

function followLog(api: Api, id: string, json: boolean): Promise<never> {
  const onData = ({ entries }: { entries: LogEntry[] }): void => {
    for (const entry of entries) console.log(json ? JSON.stringify(entry) : describeEntry(entry));
  };
  return new Promise((_, onError) => api.plugins.followLog.subscribe({ id }, { onData, onError }));
}

const describeJson = (value: unknown): string => printable(JSON.stringify(value, null, 2));

function describeRemoved({ dataKept, bundled }: Removal): string {
  if (bundled)
    return "Turned off, with its settings, secrets and data erased. It comes with Trestle, so it stays listed.";
  return dataKept
    ? "Unlinked. Its folder, settings and data are kept."
    : "Removed, with its settings, secrets and data.";
}

async function describeFound(found: DiscoveredRepository[]): Promise<string> {
  const rows = found.map(({ url, stars, description }) => [stars, url, description.slice(0, 80)]);
  const list = await table(["STARS", "REPOSITORY", "DESCRIPTION"], rows, "Nothing found.");
  return found.length > 0
    ? `${list}\n\nThese are unverified links. Read the source before you install one.`
    : list;
}

function describeEntry({ at, level, text }: LogEntry): string {
  return `${styled("dim", new Date(at).toISOString())} ${level.padEnd(5)} ${printable(text)}`;
}

function describe(plugin: Plugin): Promise<string> {
  const { id, name, version, format, state, linkedPath, previousVersion, permissions, notes } = plugin;
  return fields({
    ID: id,
    Name: `${name} ${version}`,
    Format: format,
    State: state,
    ...(previousVersion && { Previous: previousVersion }),
    ...(linkedPath && { Folder: linkedPath }),
    ...(permissions.length > 0 && { Permissions: permissions.join(", ") }),
    ...(plugin.sandbox && {
      Sandbox: describeSandbox(plugin)
        .join("\n")
        .replace(/:\n +/g, ": ")
        .replace(/\n +/g, "; ")
        .replace(/\.?\n/g, ". "),
    }),
    ...(notes.length > 0 && { Notes: notes.join(" ") }),
  });
}

async function describeAdded(plugin: Plugin): Promise<string> {
  const more = plugin.newPermissions.map((permission) => `  ${permission}\n`).join("");
  const question = more
    ? `This version asks for more, so it is off:\n${more}To agree`
    : `Its code will run ${plugin.sandbox?.grants && !plugin.sandbox.problem ? "in that sandbox" : "with your rights"}. If you trust it`;
  const next = `\n\n${question}: trestle plugin enable ${plugin.id}`;
  return (await describe(plugin)) + (plugin.enabled ? "" : next);
}

async function describeAll(plugins: Plugin[]): Promise<string> {
  const rows = plugins.map(({ id, name, version, format, state, linkedPath, bundled, sandbox }) => [
    id,
    `${name}${linkedPath ? " (linked)" : ""}${bundled ? " (included)" : ""}`,
    version,
    format,
    sandbox?.problem && state === "running" ? "running, not confined" : state,
  ]);
  const list = await table(
    ["ID", "NAME", "VERSION", "FORMAT", "STATE"],
    rows,
    'No plugins. Add one with "trestle plugin install FOLDER".',
  );
  return [list, ...plugins.flatMap(({ id, error }) => (error ? printable(`${id}: ${error}`) : []))].join(
    "\n\n",
  );
}
