import type { SavedPrompt } from "@trestle/protocol/conversation";
import { Refusal } from "@trestle/protocol/refusal";
import type { Database } from "../platform/database.ts";

export class SavedPrompts {
  constructor(private readonly database: Database) {}

  list(): SavedPrompt[] {
    return this.database.all("SELECT name, text FROM saved_prompts ORDER BY name");
  }

  /** `replaces` is the name that it had before. No other prompt is overwritten. */
  save(prompt: SavedPrompt, replaces?: string): void {
    this.database.transaction(() => {
      if (replaces !== undefined) this.database.run("DELETE FROM saved_prompts WHERE name = ?", replaces);
      if (this.database.run("INSERT OR IGNORE INTO saved_prompts VALUES (:name, :text)", prompt) === 0)
        throw new Refusal("CONFLICT", `A prompt is saved as /${prompt.name} already. Choose another name.`);
    });
  }

  remove(name: string): void {
    if (this.database.run("DELETE FROM saved_prompts WHERE name = ?", name) === 0)
      throw new Refusal("NOT_FOUND", `No prompt is saved as /${name}.`);
  }
}
