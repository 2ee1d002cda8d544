import { createHash } from "node:crypto";
import type { Project, Task, TrestlePluginApi } from "@trestle/plugin-sdk/server";
import { Gh, type Issue } from "./gh.ts";
import type { IssuesRpc, ProjectIssues } from "./rpc.ts";

const LINK = "link ";
const MOST_DESCRIPTION = 30_000;

/** An imported issue, as it was last seen. Only what changes on GitHub changes its task. */
interface Link {
  key: string;
  projectId: string;
  state: Issue["state"];
  digest: string;
}

const contentOf = ({ title, body, url, labels }: Issue): Pick<Task, "title" | "description" | "tags"> => ({
  title,
  description: `${body.slice(0, MOST_DESCRIPTION)}\n\n${url}`.trim(),
  tags: labels.map(({ name }) => name),
});

const digestOf = (issue: Issue): string =>
  createHash("sha256")
    .update(JSON.stringify(contentOf(issue)))
    .digest("hex");

/** Each project's open issues, and the tasks that were made of them. */
export class Tracker {
  private readonly known = new Map<string, { issues: Issue[]; problem: string | null }>();
  private last: Promise<unknown> = Promise.resolve();

  constructor(private readonly api: TrestlePluginApi<IssuesRpc>) {}

  async list(projectId: string): Promise<ProjectIssues | null> {
    if (!this.known.has(projectId)) void this.sync(({ id }) => id === projectId && !this.known.has(id));
    const links = await this.links();
    const { issues, problem = null } = this.known.get(projectId) ?? {};
    const listed = issues?.map(({ number, title, url, labels }) => ({
      ...{ number, title, url, labels: labels.map((label) => label.name) },
      taskKey: links.get(url)?.key ?? null,
    }));
    return listed ? { problem, issues: listed } : null;
  }

  sync(isWanted: (project: Project) => boolean = () => true): Promise<null> {
    return this.inTurn(async () => {
      for (const project of (await this.projects()).filter(isWanted)) {
        await this.syncProject(project).catch((error: Error) => {
          this.known.set(project.id, {
            issues: this.known.get(project.id)?.issues ?? [],
            problem: error.message,
          });
        });
        this.api.rpc.publish("changed", null);
      }
      return null;
    });
  }

  /** Resolves with the task's key. */
  import(projectId: string, number: number): Promise<string> {
    return this.inTurn(async () => {
      const issue = this.known.get(projectId)?.issues.find((each) => each.number === number);
      if (!issue) throw new Error(`#${number} is not among that project's open issues.`);
      const key = `${await this.prefixFor(issue.url)}-${number}`;
      const { task } = await this.api.trestle.call("tasks.read", { key });
      if (!task)
        await this.api.trestle.call("task.create", { key, project_id: projectId, ...contentOf(issue) });
      await this.remember(issue, key, projectId);
      this.api.rpc.publish("changed", null);
      return key;
    });
  }

  /** For a task that has been finished or deleted here. */
  follow(key: string, change: "done" | "deleted"): Promise<void> {
    return this.inTurn(async () => {
      const [url = "", link] = [...(await this.links())].find(([, each]) => each.key === key) ?? [];
      const project = (await this.projects()).find(({ id }) => id === link?.projectId);
      if (!link) return;
      if (change === "deleted") await this.api.storage.delete(LINK + url);
      else if (project && link.state === "OPEN" && (await this.api.settings.get()).closeIssues) {
        await (await this.ghIn(project)).close(url);
        await this.syncProject(project);
      }
      this.api.rpc.publish("changed", null);
    });
  }

  private async syncProject(project: Project): Promise<void> {
    const { trestle, storage, log } = this.api;
    const gh = await this.ghIn(project);
    const issues = await gh.openIssues();
    this.known.set(project.id, { issues, problem: null });
    for (const [url, { key, projectId, state, digest }] of await this.links()) {
      if (projectId !== project.id) continue;
      if (!(await trestle.call("tasks.read", { key })).task) {
        await storage.delete(LINK + url);
        continue;
      }
      // One that is not listed has been closed, or is older than those that are.
      const issue =
        issues.find((each) => each.url === url) ??
        (state === "OPEN" &&
          (await gh.issue(url).catch((error: Error) => log.warn(`${url}: ${error.message}`))));
      if (!issue || (issue.state === state && digestOf(issue) === digest)) continue;
      await trestle.call("task.update", {
        key,
        ...(digestOf(issue) !== digest && contentOf(issue)),
        ...(issue.state !== state && { status: issue.state === "CLOSED" ? "done" : "todo" }),
      });
      await this.remember({ ...issue, url }, key, projectId);
    }
  }

  /** "GH" and the repository's name, with a number if another repository has had that. */
  private async prefixFor(url: string): Promise<string> {
    const prefixes = ((await this.api.storage.get("prefixes")) ?? {}) as Record<string, string>;
    const repository = url.replace(/\/issues\/\d+$/, "");
    const wanted = `GH${repository
      .replace(/.*\//, "")
      .toUpperCase()
      .replace(/[^A-Z0-9]/g, "")
      .slice(0, 10)}`;
    const taken = Object.values(prefixes);
    prefixes[repository] ??= taken.includes(wanted) ? `${wanted}${taken.length + 1}` : wanted;
    await this.api.storage.set("prefixes", prefixes);
    return prefixes[repository];
  }

  private remember(issue: Issue, key: string, projectId: string): Promise<void> {
    return this.api.storage.set(LINK + issue.url, {
      key,
      projectId,
      state: issue.state,
      digest: digestOf(issue),
    } satisfies Link);
  }

  /** By the issue's address. */
  private async links(): Promise<Map<string, Link>> {
    const { storage } = this.api;
    const entries = (await storage.list(LINK)).map(
      async (name) => [name.slice(LINK.length), (await storage.get(name)) as Link] as const,
    );
    return new Map((await Promise.all(entries)).filter(([, link]) => link));
  }

  async projects(): Promise<Project[]> {
    return (await this.api.trestle.call("projects.list")).projects;
  }

  private async ghIn({ path }: Project): Promise<Gh> {
    return new Gh(path, (await this.api.settings.get()).token);
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.last.then(work);
    this.last = result.catch(() => {});
    return result;
  }
}
