import { randomUUID } from "node:crypto";
import type { Project } from "@trestle/protocol/project";
import type { Database } from "../../platform/database.ts";

type Flags = "hidden" | "checksTurns";
type Row = Omit<Project, Flags | "repositories"> & Record<Flags, number> & { repositories: string };

const SELECT =
  "SELECT id, name, path, hidden, repositories, land_by AS landBy, checks_turns AS checksTurns FROM projects WHERE NOT removed";

const toProject = (row: Row): Project => ({
  ...row,
  hidden: row.hidden === 1,
  checksTurns: row.checksTurns === 1,
  repositories: JSON.parse(row.repositories) as string[],
});

export class ProjectStore {
  constructor(private readonly database: Database) {}

  list(): Project[] {
    return this.database.all<Row>(`${SELECT} ORDER BY rowid`).map(toProject);
  }

  find(id: string): Project | undefined {
    const row = this.database.get<Row>(`${SELECT} AND id = ?`, id);
    return row && toProject(row);
  }

  /** Returns the folder's id. A folder that was hidden or removed comes back under the id that it had. */
  add(name: string, path: string): string {
    const id =
      this.database.get<{ id: string }>("SELECT id FROM projects WHERE path = ?", path)?.id ?? randomUUID();
    this.database.run(
      "INSERT INTO projects (id, name, path) VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET hidden = 0, removed = 0",
      id,
      name,
      path,
    );
    return id;
  }

  save(project: Project): void {
    const sql = `UPDATE projects SET name = :name, path = :path, hidden = :hidden, land_by = :landBy,
      repositories = :repositories, checks_turns = :checksTurns WHERE id = :id`;
    this.database.run(sql, {
      ...project,
      hidden: Number(project.hidden),
      checksTurns: Number(project.checksTurns),
      repositories: JSON.stringify(project.repositories),
    });
  }

  /** Makes way for another project at a folder. False if one with threads or tasks is there, even a removed one. */
  vacate(path: string): boolean {
    const sql = `SELECT id, id IN (SELECT project_id FROM threads UNION SELECT project_id FROM tasks) AS used
      FROM projects WHERE path = ?`;
    const found = this.database.get<{ id: string; used: number | null }>(sql, path);
    if (!found || found.used) return !found;
    this.database.run("DELETE FROM script_consents WHERE project_id = ?", found.id);
    this.database.run("DELETE FROM projects WHERE id = ?", found.id);
    return true;
  }

  remove(id: string): void {
    this.database.run("UPDATE projects SET removed = 1 WHERE id = ?", id);
  }
}
