import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import type { Project } from "@trestle/protocol/project";
import { Refusal } from "@trestle/protocol/refusal";
import type { Parcel } from "@trestle/protocol/transfers";
import { expandHome, isInside } from "@trestle/system/files";
import { z } from "zod";
import type { Projects } from "../../records/projects/projects.ts";
import type { Threads } from "../../records/threads/threads.ts";
import { refuseMissing } from "../../workspace/checkouts.ts";
import { GitFailure, git, gitLines } from "../../workspace/git/git.ts";
import { commonFolder, inspectFolder } from "../../workspace/git/repository.ts";
import type { UserGit } from "../../workspace/git/user-git.ts";
import { sharedOrigin } from "../../workspace/transfer/identity.ts";
import {
  gatherLfs,
  readPack,
  receiveLfs,
  writePack,
  writingApart,
} from "../../workspace/transfer/objects.ts";
import { ObjectName } from "../../workspace/transfer/uncommitted.ts";
import type { Parcels } from "./parcels.ts";
import { PARTS } from "./thread-manifest.ts";

const Manifest = z.object({
  name: z.string().min(1).max(200),
  /** From the repository's root to the project's folder. */
  prefix: z.string(),
  head: ObjectName,
  branch: z.string().nullable(),
  refs: z.record(z.string().regex(/^refs\/\S+$/), ObjectName),
  shallow: z.array(ObjectName),
  origin: z.string().nullable(),
});
type Manifest = z.infer<typeof Manifest>;

/** Copies a project's repository from one environment to another. It needs no remote, and no credentials over there. */
export class Clones {
  constructor(
    private readonly parcels: Parcels,
    private readonly projects: Projects,
    private readonly threads: Threads,
    private readonly userGit: UserGit,
  ) {}

  /** Resolves with the whole path. */
  expect(path: string): string {
    if (!isAbsolute(expandHome(path)))
      throw new Refusal("BAD_REQUEST", `Give the whole path to "${path}", starting with / or ~.`);
    const folder = resolve(expandHome(path));
    if (existsSync(folder))
      throw new Refusal(
        "CONFLICT",
        `${folder} exists already. Add it as a project, or choose another folder.`,
      );
    return folder;
  }

  /** Threads' branches, stashes and uncommitted work stay behind. */
  async pack(projectId: string): Promise<Parcel> {
    const project = this.projects.require(projectId);
    refuseMissing(project);
    const { name, path } = project;
    const found = await inspectFolder(path);
    if (found.kind !== "repository" || project.repositories.length > 0)
      throw new Refusal(
        "CONFLICT",
        `${name} is not one git repository with commits, so it cannot be cloned.`,
      );
    const ofThreads = this.threads
      .list()
      .flatMap(
        (thread) => (thread.projectId === projectId && this.threads.internals(thread.id).madeBranch) || [],
      )
      .filter((branch) => branch !== found.current);
    const format = "--format=%(refname) %(objectname) %(symref)";
    const refs = (
      await gitLines(path, ["for-each-ref", format, "refs/heads", "refs/tags", "refs/remotes/origin"])
    )
      .map((line) => line.split(" "))
      .filter(([ref, , alias]) => !alias && !ofThreads.some((branch) => ref === `refs/heads/${branch}`));
    const shallow = await readFile(join(await commonFolder(path), "shallow"), "utf8").catch(() => "");
    return this.parcels.pack(async (contents, scratch): Promise<Manifest> => {
      const repository = await writingApart(path, scratch);
      await writePack(
        repository,
        [found.head, ...refs.map(([, object = ""]) => object)],
        join(contents, PARTS.history),
      );
      await gatherLfs(repository, [`${found.head}^{tree}`], join(contents, PARTS.lfs));
      return {
        ...{ name, prefix: found.prefix, head: found.head, branch: found.current },
        refs: Object.fromEntries(refs),
        shallow: shallow.split("\n").filter(Boolean),
        origin: await sharedOrigin(path),
      };
    });
  }

  /** The folder appears only once it is whole. */
  unpack(parcelId: string, path: string): Promise<Project> {
    const folder = this.expect(path);
    return this.parcels.open(parcelId, Manifest, async (manifest, contents) => {
      if (!isInside(folder, join(folder, manifest.prefix)))
        throw new Refusal("BAD_REQUEST", "The parcel is damaged.");
      await mkdir(dirname(folder), { recursive: true });
      const scratch = await mkdtemp(join(dirname(folder), `.${basename(folder)}-`));
      try {
        await this.fill(join(scratch, "clone"), manifest, contents);
        await rename(join(scratch, "clone"), this.expect(path));
      } finally {
        await rm(scratch, { recursive: true, force: true });
      }
      const { id } = await this.projects.add(join(folder, manifest.prefix));
      return this.projects.update(id, { name: manifest.name });
    });
  }

  private async fill(
    root: string,
    { head, branch, refs, shallow, origin }: Manifest,
    contents: string,
  ): Promise<void> {
    await mkdir(root);
    await git(root, ["init", "--quiet", `--object-format=${head.length === 64 ? "sha256" : "sha1"}`]);
    if (shallow.length > 0) await writeFile(join(root, ".git", "shallow"), `${shallow.join("\n")}\n`);
    await readPack({ root }, join(contents, PARTS.history), [head, ...Object.values(refs)]);
    await receiveLfs(root, join(contents, PARTS.lfs));
    const input = Object.entries(refs)
      .map(([ref, object]) => `create ${ref} ${object}\n`)
      .join("");
    await git(root, ["update-ref", "--stdin"], { input });
    await git(
      root,
      branch ? ["symbolic-ref", "HEAD", `refs/heads/${branch}`] : ["update-ref", "--no-deref", "HEAD", head],
    );
    if (origin) await git(root, ["remote", "add", "--", "origin", origin]);
    if (origin && refs[`refs/remotes/origin/${branch}`])
      await git(root, ["branch", "--quiet", `--set-upstream-to=origin/${branch}`]);
    const { code, output } = await this.userGit.run(root, ["reset", "--quiet", "--hard"]);
    if (code !== 0) throw new GitFailure("reset", output);
  }
}
