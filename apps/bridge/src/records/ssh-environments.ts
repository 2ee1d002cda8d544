import type { Database } from "../platform/database.ts";

export interface StoredSshEnvironment {
  name: string;
  destination: string;
  environmentId: string;
  version: string;
}

/** No token is kept. Each connection reads the one that the other bridge leaves in its home. */
export class SshEnvironmentStore {
  constructor(private readonly database: Database) {}

  list(): StoredSshEnvironment[] {
    return this.database.all(
      "SELECT name, destination, environment_id AS environmentId, version FROM ssh_environments ORDER BY rowid",
    );
  }

  save(environment: StoredSshEnvironment): void {
    this.database.run(
      `INSERT INTO ssh_environments VALUES (:name, :destination, :environmentId, :version)
       ON CONFLICT (name) DO UPDATE SET environment_id = :environmentId, version = :version`,
      environment,
    );
  }

  remove(name: string): void {
    this.database.run("DELETE FROM ssh_environments WHERE name = ?", name);
  }
}
