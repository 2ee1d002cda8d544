import { randomUUID } from "node:crypto";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { installedPath } from "../../platform/installation.ts";
import type { Shutdown } from "../../platform/shutdown.ts";
import { git } from "../../workspace/git/git.ts";
import type { Services } from "../services.ts";
import { SAMPLE_FILES, SAMPLE_TASKS, TOUR_PROMPT, TOUR_TASK } from "./sample.ts";

const PROVIDER = "scripted";

interface Demo {
  home: string;
  populate(services: Services): Promise<void>;
}

/** A home and a repository in a temporary folder, which goes when the bridge does. */
export async function prepareDemo(shutdown: Shutdown): Promise<Demo> {
  const folder = await mkdtemp(join(tmpdir(), "trestle-demo-"));
  shutdown.add(() => rm(folder, { recursive: true, force: true }));
  const repository = join(folder, "tip-jar");
  await createRepository(repository);
  return { home: join(folder, "home"), populate: (services) => populate(services, repository) };
}

async function createRepository(root: string): Promise<void> {
  for (const [path, text] of Object.entries(SAMPLE_FILES)) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), text);
  }
  await git(root, ["init", "--quiet", "--initial-branch=main"]);
  await git(root, ["config", "user.name", "Trestle demo"]);
  await git(root, ["config", "user.email", "demo@localhost"]);
  await git(root, ["add", "--all", "--force"]);
  await git(root, ["commit", "--quiet", "--no-gpg-sign", "--message", "Split a bill"]);
}

async function populate(
  { lifecycle, plugins, projects, providers, tasks }: Services,
  repository: string,
): Promise<void> {
  await providers.add(PROVIDER, {
    kind: "acp",
    label: "Scripted agent",
    command: process.execPath,
    args: [installedPath("apps/bridge/dist/scripted-agent.js")],
  });
  providers.setDefault(PROVIDER);
  for (const { id } of plugins.list()) await plugins.enable(id);
  const project = await projects.add(repository);
  for (const task of SAMPLE_TASKS) tasks.create({ ...task, projectId: project.id }, "ui");
  await lifecycle.create({
    id: randomUUID(),
    projectId: project.id,
    provider: PROVIDER,
    worktree: true,
    taskKey: TOUR_TASK,
    message: { id: randomUUID(), text: TOUR_PROMPT, attachments: [] },
  });
}
