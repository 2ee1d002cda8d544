import { randomUUID } from "node:crypto";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { isAtWork } from "@trestle/protocol/activity";
import { quoteWord } from "@trestle/protocol/command-line";
import { RECIPE_FILE, type ScriptName } from "@trestle/protocol/workspace";
import { installedPath } from "../../platform/installation.ts";
import type { Shutdown } from "../../platform/shutdown.ts";
import { git } from "../../workspace/git/git.ts";
import type { Services } from "../services.ts";
import { ATTEMPT_PROMPT, MEASURES_FILES, QUEUED_PROMPTS } from "./measures.ts";
import { SAMPLE_FILES, SAMPLE_TASKS, TOUR_PROMPT, TOUR_TASK } from "./sample.ts";

const PROVIDER = "scripted";
const SECOND_PROVIDER = "second-script";

interface Demo {
  home: string;
  populate(services: Services): Promise<void>;
}

/** A home and two repositories in a temporary folder, which goes when the bridge does. */
export async function prepareDemo(shutdown: Shutdown): Promise<Demo> {
  const folder = await mkdtemp(join(tmpdir(), "trestle-demo-"));
  shutdown.add(() => rm(folder, { recursive: true, force: true }));
  const [tipJar, measures] = [join(folder, "tip-jar"), join(folder, "measures")];
  const recipe = (name: ScriptName, script: string): Record<string, string> => ({
    [RECIPE_FILE]: `${JSON.stringify({ [name]: `${quoteWord(process.execPath)} ${script}` }, null, 2)}\n`,
  });
  await createRepository(tipJar, { ...SAMPLE_FILES, ...recipe("run", "serve.js") }, "Split a bill");
  await createRepository(measures, { ...MEASURES_FILES, ...recipe("check", "check.js") }, "Convert lengths");
  return {
    home: join(folder, "home"),
    async populate(services) {
      await populate(services, tipJar);
      await populateMeasures(services, measures, shutdown);
    },
  };
}

async function createRepository(root: string, files: Record<string, string>, message: string): Promise<void> {
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), text);
  }
  await git(root, ["init", "--quiet", "--initial-branch=main"]);
  await git(root, ["config", "user.name", "Trestle demo"]);
  await git(root, ["config", "user.email", "demo@localhost"]);
  await git(root, ["add", "--all", "--force"]);
  await git(root, ["commit", "--quiet", "--no-gpg-sign", "--message", message]);
}

async function populate(
  { lifecycle, plugins, projects, providers, tasks }: Services,
  repository: string,
): Promise<void> {
  const agent = { kind: "acp", command: process.execPath } as const;
  const script = installedPath("apps/bridge/dist/scripted-agent.js");
  await providers.add(PROVIDER, { ...agent, label: "Scripted agent", args: [script] });
  await providers.add(SECOND_PROVIDER, { ...agent, label: "Second script", args: [script, "--second"] });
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

async function populateMeasures(services: Services, repository: string, shutdown: Shutdown): Promise<void> {
  const { lifecycle, log, projects, scripts, threads } = services;
  const { id: projectId } = await projects.add(repository);
  const start = async (text: string, provider: string, attemptId?: string): Promise<string> => {
    const message = { id: randomUUID(), text, attachments: [] };
    const request = { id: randomUUID(), projectId, provider, attemptId, message, worktree: true };
    return (await lifecycle.create({ ...request, mode: "auto-accept-edits" })).id;
  };
  await scripts.save(projectId, scripts.recipe(projectId));
  const attemptId = randomUUID();
  for (const provider of [PROVIDER, SECOND_PROVIDER]) await start(ATTEMPT_PROMPT, provider, attemptId);
  const queued: string[] = [];
  for (const prompt of QUEUED_PROMPTS) queued.push(await start(prompt, PROVIDER));

  const stopping = new AbortController();
  const queueOnceDone = async (): Promise<void> => {
    for await (const _ of threads.changes.follow(stopping.signal))
      if (!queued.some((id) => isAtWork(threads.require(id))))
        return (await services.landingQueue()).add(queued, { fix: true, look: true });
  };
  const queueing = queueOnceDone().catch((err: unknown) =>
    log.warn({ err }, "could not fill the demo's queue"),
  );
  shutdown.add(() => {
    stopping.abort();
    return queueing;
  });
}
