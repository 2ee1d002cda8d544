import { explainGrants, grantsBeyond, NO_GRANTS } from "@trestle/protocol/grants";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import type { Grants, ProjectGrants } from "@trestle/protocol/sandbox";
import type { Notice } from "@trestle/protocol/transcript";
import { RECIPE_FILE } from "@trestle/protocol/workspace";
import type { HomePaths } from "@trestle/system/home";
import type { GrantStore } from "../../records/projects/grants.ts";
import type { Projects } from "../../records/projects/projects.ts";
import { isTrestlesOwn } from "../../runtime/sandbox/file-rules.ts";
import { readRecipe } from "./recipe.ts";

export function refuseOwnPaths(paths: HomePaths, { read, write }: Grants): void {
  const own = [...read, ...write].find((path) => !path.startsWith("$") && isTrestlesOwn(paths, path));
  if (own)
    throw new Refusal(
      "BAD_REQUEST",
      `${own} is in Trestle's home, which holds your token. It cannot be granted.`,
    );
}

/** A repository can only ask. What is granted is the user's doing, and is kept in the home folder. */
export class ProjectGranting {
  constructor(
    private readonly paths: HomePaths,
    private readonly projects: Projects,
    private readonly store: GrantStore,
  ) {}

  read(projectId: string): ProjectGrants {
    const { path } = this.projects.require(projectId);
    const granted = this.store.of(projectId);
    try {
      return { granted, asked: grantsBeyond(readRecipe(path).sandbox ?? NO_GRANTS, granted) };
    } catch (error) {
      return { granted, asked: NO_GRANTS, problem: messageOf(error) };
    }
  }

  /** With `replacing`, only if those are still the grants. */
  save(projectId: string, grants: Grants, replacing?: Grants): ProjectGrants {
    refuseOwnPaths(this.paths, grants);
    if (
      replacing &&
      JSON.stringify(explainGrants(replacing)) !== JSON.stringify(explainGrants(this.read(projectId).granted))
    )
      throw new Refusal(
        "CONFLICT",
        "The grants were changed elsewhere meanwhile, so nothing was saved. Look at them again.",
      );
    this.store.save(this.projects.require(projectId).id, grants);
    return this.read(projectId);
  }

  /** For a sandboxed thread's start. */
  noticesFor(projectId: string): Notice[] {
    const asked = explainGrants(this.read(projectId).asked);
    const text = `This project's ${RECIPE_FILE} asks for more than its sandboxes have been granted.`;
    return asked.length > 0 ? [{ level: "info", text, detail: asked.join("\n"), remedy: "grants" }] : [];
  }
}
