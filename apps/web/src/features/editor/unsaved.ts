import { batch } from "solid-js";
import type { DraftField, Drafts } from "../../client/drafts.ts";

export interface Edit {
  text: string;
  /** Of the file that the edit began from. Null if there was none. */
  version: string | null;
}

export const isAtOrBelow = (path: string, top: string): boolean => path === top || path.startsWith(`${top}/`);

/** A thread's unsaved edits. They are drafts, so they outlast a reload and every tab of the browser shows the same. */
export class UnsavedEdits {
  constructor(
    private readonly drafts: Drafts,
    private readonly threadId: string,
  ) {}

  paths(): string[] {
    return this.drafts.about("thread", this.threadId, "edits").names();
  }

  get(path: string): Edit | null {
    return this.edit(path).get();
  }

  /** The text that the edit began from. It is a field of its own, so that a keystroke does not write it again. */
  baseOf(path: string): string {
    return this.base(path).get();
  }

  set(path: string, edit: Edit, base?: string): void {
    batch(() => {
      if (base !== undefined) this.base(path).set(base);
      this.edit(path).set(edit);
    });
  }

  discard(path: string): void {
    batch(() => {
      this.edit(path).discard();
      this.base(path).discard();
    });
  }

  /** Follows a file or folder that was renamed. */
  move(from: string, to: string): void {
    for (const path of this.paths().filter((each) => isAtOrBelow(each, from))) {
      const edit = this.get(path);
      if (edit) this.set(to + path.slice(from.length), edit, this.baseOf(path));
      this.discard(path);
    }
  }

  private edit(path: string): DraftField<Edit | null> {
    return this.drafts.about("thread", this.threadId, "edits").field<Edit | null>(path, null);
  }

  private base(path: string): DraftField<string> {
    return this.drafts.about("thread", this.threadId, "edit-bases").field(path, "");
  }
}
