import type { Project } from "@trestle/protocol/project";
import type { Command } from "commander";
import { ask, wholePath } from "../invocation.ts";
import { fields, table } from "../output.ts";

const describe = ({ id, name, path }: Project): Promise<string> => fields({ ID: id, Name: name, Path: path });

export function addProjectCommands(program: Command): void {
  const project = program.command("project").description("manage projects");

  project
    .command("add <path>")
    .description("add a folder on the bridge's machine")
    .action((path: string, _, command: Command) =>
      ask(command, (api) => api.projects.add.mutate({ path: wholePath(path) }), describe),
    );

  project
    .command("list")
    .description("list the projects")
    .action((_, command: Command) =>
      ask(
        command,
        (api) => api.projects.list.query(),
        (projects) =>
          table(
            ["ID", "NAME", "PATH"],
            projects.map(({ id, name, path, hidden }) => [id, hidden ? `${name} (hidden)` : name, path]),
            'No projects. Add one with "trestle project add PATH".',
          ),
      ),
    );

  project
    .command("rename <id> <name>")
    .description("change a project's name")
    .action((projectId: string, name: string, _, command: Command) =>
      ask(command, (api) => api.projects.update.mutate({ projectId, name }), describe),
    );

  project
    .command("move <id> <path>")
    .description("say where its folder has been moved to, and repair its worktrees")
    .action((projectId: string, path: string, _, command: Command) =>
      ask(command, (api) => api.projects.move.mutate({ projectId, path: wholePath(path) }), describe),
    );

  for (const [name, hidden, description] of [
    ["hide", true, "keep a project out of the sidebar"],
    ["unhide", false, "show a hidden project again"],
  ] as const) {
    project
      .command(`${name} <id>`)
      .description(description)
      .action((projectId: string, _, command: Command) =>
        ask(command, (api) => api.projects.update.mutate({ projectId, hidden }), describe),
      );
  }

  project
    .command("remove <id>")
    .description("archive its threads and take it off the list; no file is deleted")
    .action((projectId: string, _, command: Command) =>
      ask(
        command,
        (api) => api.projects.remove.mutate({ projectId }),
        () => "Removed. Adding the folder again brings back its threads.",
      ),
    );
}
