import { NO_GRANTS } from "@trestle/protocol/grants";
import type { Grants } from "@trestle/protocol/sandbox";
import { Changes } from "@trestle/system/changes";
import type { Database } from "../../platform/database.ts";

/** What the user has granted each project's sandboxes. */
export class GrantStore {
  /** Carries a project's id. */
  readonly changes = new Changes<string>();

  constructor(private readonly database: Database) {}

  of(projectId: string): Grants {
    const sql = "SELECT grants FROM project_grants WHERE project_id = ?";
    const row = this.database.get<{ grants: string }>(sql, projectId);
    return row ? (JSON.parse(row.grants) as Grants) : NO_GRANTS;
  }

  save(projectId: string, grants: Grants): void {
    this.database.run(
      "INSERT OR REPLACE INTO project_grants VALUES (?, ?)",
      projectId,
      JSON.stringify(grants),
    );
    this.changes.notify(projectId);
  }
}
