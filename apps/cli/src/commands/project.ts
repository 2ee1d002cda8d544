import type { Project } from "@trestle/protocol/project";
import { Argument, type Command } from "commander";
import type { Api } from "../connection.ts";
import { ask, collect, wholePath } from "../invocation.ts";
import { fields, printable, table } from "../output.ts";
import { addProjectGrantsCommand } from "./grants.ts";
import { addCloneCommand } from "./transfer.ts";

const describe = ({ id, name, path, repositories }: Project): Promise<string> =>
  fields({
    ID: id,
    Name: name,
    Path: path,
    ...(repositories.length > 0 && { Repositories: repositories.join(", ") }),
  });

export function addProjectCommands(program: Command): void {
  const project = program.command("project").description("manage projects");

  project
    .command("add <path>")
    .description("add a folder on the bridge's machine")
    .option(
      "--repo <dir...>",
      "a repository within it that each thread gets a worktree of; may be repeated",
      collect,
    )
    .action((given: string, { repo: repositories }: { repo?: string[] }, command: Command) => {
      const path = wholePath(given);
      const add = async (api: Api): Promise<Project> => {
        const added = await api.projects.add.mutate({ path, repositories });
        const found = added.repositories.length > 0 ? [] : await api.projects.repositoriesIn.query({ path });
        if (found.length > 0)
          console.error(
            printable(
              `This folder holds repositories. For threads that span them, add it again with --repo ${found.join(" ")}`,
            ),
          );
        return added;
      };
      return ask(command, add, describe);
    });

  project
    .command("checks <id>")
    .description("say when its check runs by itself")
    .addArgument(new Argument("<when>").choices(["after-turns", "on-request"]))
    .action((projectId: string, when: string, _, command: Command) =>
      ask(
        command,
        (api) => api.projects.update.mutate({ projectId, checksTurns: when === "after-turns" }),
        describe,
      ),
    );

  addProjectGrantsCommand(project);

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

  addCloneCommand(project, describe);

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
