import { basename } from "node:path";
import type { Project } from "@trestle/protocol/project";
import { Refusal } from "@trestle/protocol/refusal";
import { Changes } from "@trestle/system/changes";
import { resolveFolder } from "../../platform/folders.ts";
import type { ProjectStore } from "./store.ts";

export class Projects {
  readonly changes = new Changes<string>();

  constructor(private readonly store: ProjectStore) {}

  list(): Project[] {
    return this.store.list();
  }

  find(id: string): Project | undefined {
    return this.store.find(id);
  }

  require(id: string): Project {
    const project = this.find(id);
    if (!project)
      throw new Refusal("NOT_FOUND", `No project has the id ${id}. "trestle project list" shows them.`);
    return project;
  }

  async add(path: string): Promise<Project> {
    const folder = await resolveFolder(path);
    const id = this.store.add(basename(folder) || folder, folder);
    this.changes.notify(id);
    return this.require(id);
  }

  update(id: string, change: Partial<Omit<Project, "id" | "path">>): Project {
    this.store.save({ ...this.require(id), ...change });
    this.changes.notify(id);
    return this.require(id);
  }

  /** The user may have added the folder again already. If nothing was done there, that entry gives way. */
  setPath(id: string, path: string): void {
    const other = this.list().find((project) => project.path === path);
    if (other?.id === id) return;
    if (!this.store.vacate(path))
      throw new Refusal(
        "CONFLICT",
        `${path} is another project already, which has threads or tasks of its own.`,
      );
    this.store.save({ ...this.require(id), path });
    for (const changed of [id, other?.id ?? []].flat()) this.changes.notify(changed);
  }

  /** Takes it off the list and touches no file. Adding the folder again brings back its threads. */
  remove(id: string): void {
    this.store.remove(id);
    this.changes.notify(id);
  }
}
