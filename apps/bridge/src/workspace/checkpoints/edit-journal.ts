import { randomUUID } from "node:crypto";
import {
  appendFileSync,
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
} from "node:fs";
import { join } from "node:path";
import { onDisk, type RawPath } from "../git/raw-paths.ts";

/** One change to a folder that needs no room on the disk, and can be taken back. */
export type Step =
  | { do: "rename"; from: RawPath; to: RawPath }
  | { do: "mkdir"; path: RawPath }
  | { do: "rmdir"; path: RawPath; mode: number }
  | { do: "chmod"; path: RawPath; mode: number; was: number };

interface Heading {
  folder: string;
  staging: string;
}

export function statAt(folder: string, path: RawPath): Stats | undefined {
  try {
    return lstatSync(onDisk(folder, path));
  } catch {
    return undefined;
  }
}

/** Writes down each step before taking it, so that a failure, or the next bridge after a crash, can take them all back. */
export class EditJournal {
  private readonly steps: Step[] = [];

  private constructor(
    private readonly file: string,
    private readonly heading: Heading,
  ) {}

  static begin(journals: string, folder: string): EditJournal {
    const id = randomUUID();
    // Inside the folder, since only there is a rename sure to stay on one disk.
    const journal = new EditJournal(join(journals, id), { folder, staging: `.trestle-${id}` });
    mkdirSync(journals, { recursive: true });
    appendFileSync(journal.file, `${JSON.stringify(journal.heading)}\n`);
    return journal;
  }

  /** Those that a crash has left. */
  static unfinished(journals: string): EditJournal[] {
    return (existsSync(journals) ? readdirSync(journals) : []).flatMap((name) => {
      const file = join(journals, name);
      const [heading, ...steps] = readFileSync(file, "utf8").split("\n").slice(0, -1);
      if (!heading) return [];
      const journal = new EditJournal(file, JSON.parse(heading) as Heading);
      if (steps.at(-1) !== "done") for (const step of steps) journal.steps.push(JSON.parse(step) as Step);
      return journal;
    });
  }

  /** The name of a folder for what is to come, and for what has been set aside. */
  get staging(): string {
    return this.heading.staging;
  }

  take(step: Step): void {
    const at = (path: RawPath): Buffer => onDisk(this.heading.folder, path);
    appendFileSync(this.file, `${JSON.stringify(step)}\n`);
    this.steps.push(step);
    if (step.do === "rename") renameSync(at(step.from), at(step.to));
    else if (step.do === "mkdir") mkdirSync(at(step.path));
    else if (step.do === "rmdir") rmdirSync(at(step.path));
    else chmodSync(at(step.path), step.mode);
  }

  commit(): void {
    appendFileSync(this.file, "done\n");
    this.close();
  }

  /** The last step may not have been taken. If this throws, what was set aside stays in the staging folder. */
  rollBack(): void {
    const { folder } = this.heading;
    const at = (path: RawPath): Buffer => onDisk(folder, path);
    for (const step of this.steps.splice(0).reverse()) {
      if (step.do === "rename") {
        if (!statAt(folder, step.from)) renameSync(at(step.to), at(step.from));
      } else if (step.do === "mkdir") {
        if (statAt(folder, step.path)) rmdirSync(at(step.path));
      } else {
        if (!statAt(folder, step.path)) mkdirSync(at(step.path));
        chmodSync(at(step.path), step.do === "chmod" ? step.was : step.mode);
      }
    }
    this.close();
  }

  /** Gives up, and leaves the files as they are. */
  forget(): void {
    rmSync(this.file, { force: true });
  }

  private close(): void {
    rmSync(join(this.heading.folder, this.staging), { recursive: true, force: true });
    this.forget();
  }
}
