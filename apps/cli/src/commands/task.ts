import type { Task, TaskEdit, TaskStart } from "@trestle/protocol/task";
import type { TaskStatus } from "@trestle/protocol/task-status";
import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import type { Api } from "../connection.ts";
import { ask, canAsk, confirm, readText } from "../invocation.ts";
import { fields, printable, table } from "../output.ts";
import { withSettings } from "./thread.ts";
import { describe as describeThread } from "./thread-text.ts";

const STATUSES: TaskStatus[] = ["todo", "in_progress", "in_review", "done"];
const PRIORITIES = ["none", "lowest", "low", "medium", "high", "highest"];
const via = "cli";

interface DetailFlags {
  title?: string;
  description?: string;
  priority?: number;
  tags?: string[];
  parent?: string;
  blockedBy?: string[];
  base?: string;
}

interface ListFlags {
  project?: string;
  status?: TaskStatus;
  tag?: string;
  parent?: string;
  search?: string;
}

export function addTaskCommands(program: Command): void {
  const task = program.command("task").description("plan work, and start threads from it");

  withDetails(task.command("add").requiredOption("--project <id>").requiredOption("--title <text>"))
    .description("add a task")
    .addOption(new Option("--status <status>", "where it begins (default: todo)").choices(STATUSES))
    .action(
      async (
        flags: DetailFlags & { project: string; title: string; status?: TaskStatus },
        command: Command,
      ) => {
        const { title = "", ...details } = await editFrom(flags);
        const request = { ...details, title, projectId: flags.project, status: flags.status };
        await ask(command, (api) => api.tasks.create.mutate({ ...request, via }), describe);
      },
    );

  task
    .command("list")
    .description("list the tasks, oldest first")
    .option("--project <id>")
    .addOption(new Option("--status <status>").choices(STATUSES))
    .option("--tag <tag>")
    .option("--parent <key>", "only this task's subtasks")
    .option("--search <text>", "text in the key, title or description")
    .action(({ project, parent, ...filter }: ListFlags, command: Command) =>
      ask(
        command,
        (api) => api.tasks.list.query({ ...filter, projectId: project, parentKey: parent }),
        (tasks) =>
          table(
            ["KEY", "STATUS", "PRIORITY", "TAGS", "TITLE"],
            tasks.map((entry) => [
              entry.key,
              entry.status,
              priorityOf(entry),
              listed(entry.tags),
              entry.title,
            ]),
            'No tasks found. Add one with "trestle task add".',
          ),
      ),
    );

  task
    .command("show <key>")
    .description("show one task")
    .action((key: string, _, command: Command) =>
      ask(command, (api) => api.tasks.get.query({ key }), describe),
    );

  task
    .command("move <key>")
    .description("change the status; done archives the task's thread")
    .addArgument(new Argument("<status>").choices(STATUSES))
    .action((key: string, status: TaskStatus, _, command: Command) =>
      ask(
        command,
        (api) => api.tasks.move.mutate({ key, status, via }),
        (moved) => `${moved.key}: ${moved.status}`,
      ),
    );

  withSettings(task.command("start <key>"))
    .description("start a thread on the task, or show the one that it has")
    .option("--provider <key>", "the agent (default: the default provider)")
    .option("--no-worktree", "run in the project's own folder")
    .action((key: string, flags: Omit<TaskStart, "key">, command: Command) =>
      ask(command, (api) => api.tasks.start.mutate({ ...flags, key }), describeThread),
    );

  withDetails(task.command("edit <key>").option("--title <text>"))
    .description('change a task; "" clears a field')
    .action(async (key: string, flags: DetailFlags, command: Command) => {
      const edit = await editFrom(flags);
      await ask(command, (api) => api.tasks.edit.mutate({ ...edit, key, via }), describe);
    });

  task
    .command("delete <key>")
    .description("delete a task, and keep its subtasks and threads")
    .action((key: string, _, command: Command) =>
      ask(
        command,
        (api) => remove(api, key),
        (removed) => `Deleted ${removed.key}.`,
      ),
    );
}

function withDetails(command: Command): Command {
  return command
    .option("--description <text>", "Markdown, or - to read it from standard input")
    .option("--priority <level>", `0 to 5, or ${PRIORITIES.join(", ")}`, parsePriority)
    .option("--tags <tags>", "separated by commas", parseList)
    .option("--parent <key>", "make it a subtask")
    .option("--blocked-by <keys>", "tasks to finish first, separated by commas", parseList)
    .option("--base <branch>", "where its branch starts (default: main)");
}

function parsePriority(text: string): number {
  const priority = /^[0-5]$/.test(text) ? Number(text) : PRIORITIES.indexOf(text.toLowerCase());
  if (priority === -1) throw new InvalidArgumentError(`Give 0 to 5, or one of ${PRIORITIES.join(", ")}.`);
  return priority;
}

function parseList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").filter((item) => item.trim() !== "")];
}

async function editFrom(flags: DetailFlags): Promise<TaskEdit> {
  const { title, description, priority, tags, parent, blockedBy, base } = flags;
  return {
    title: title && (await readText(title)),
    description: description && (await readText(description)),
    priority,
    tags,
    blockedBy,
    parentKey: parent === "" ? null : parent,
    baseBranch: base === "" ? null : base,
  };
}

async function remove(api: Api, key: string): Promise<Task> {
  const { title } = await api.tasks.get.query({ key });
  if (canAsk() && !(await confirm(printable(`Delete "${title}" for good?`))))
    throw new Error("Nothing was deleted.");
  return api.tasks.remove.mutate({ key, via });
}

const listed = (items: string[]): string | null => items.join(", ") || null;

const priorityOf = ({ priority }: Task): string | null => (priority > 0 && PRIORITIES[priority]) || null;

async function describe(task: Task): Promise<string> {
  const facts = await fields({
    Key: task.key,
    Title: task.title,
    Status: task.status,
    Priority: priorityOf(task),
    Tags: listed(task.tags),
    Parent: task.parentKey,
    "Blocked by": listed(task.blockedBy),
    Project: task.projectId,
  });
  return `${facts}\n\n${printable(task.description)}`.trimEnd();
}
