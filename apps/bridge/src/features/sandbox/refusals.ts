import { dirname, resolve } from "node:path";
import { quoteWord } from "@trestle/protocol/command-line";
import type { Thread } from "@trestle/protocol/thread";
import { expandHome, isInside, resolveLinks } from "@trestle/system/files";
import type { HomePaths } from "@trestle/system/home";
import type { EventStream } from "../../records/events.ts";
import type { Projects } from "../../records/projects/projects.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { TurnStore } from "../../records/turns.ts";
import { grantToWrite, isHidden, isTrestlesOwn } from "../../runtime/sandbox/file-rules.ts";
import type { Sandboxes } from "../../runtime/sandbox/sandboxes.ts";
import type { Wardens } from "../../runtime/sandbox/wardens.ts";
import { wordsOf } from "../setup/recipe.ts";

const MOST_PER_TURN = 5;
const HOME_VARIABLE = /^\$(HOME\b|\{HOME\})/;

/** Says in the timeline what a sandbox has refused, since a program's own error names no way out. */
export class Refusals {
  private readonly told = new Map<string, Set<string>>();

  constructor(
    private readonly paths: HomePaths,
    private readonly projects: Projects,
    private readonly sandboxes: Sandboxes,
    threads: Threads,
    private readonly transcripts: Transcripts,
    private readonly turns: TurnStore,
    events: EventStream,
    wardens: Wardens,
  ) {
    wardens.refusals.listen(({ subject, path }) => {
      const thread = threads.find(subject);
      if (thread) this.tell(thread, "write", path);
    });
    events.listen((event) => {
      if (event.type !== "turn-ended" || event.thread.mode !== "sandboxed") return;
      for (const path of this.hiddenNamedIn(event.thread, event.turn)) this.tell(event.thread, "read", path);
      this.told.delete(event.thread.id);
    });
  }

  /** A hidden file is simply not there, so the kernel refuses nothing. The agent's calls show what it looked for. */
  private hiddenNamedIn({ id, cwd }: Thread, number: number): string[] {
    const rules = this.sandboxes.fileRules.get(id);
    const turn = this.turns.summaries(id).find((each) => each.number === number);
    if (!rules || !turn) return [];
    return this.transcripts
      .items(id, turn.firstItem)
      .flatMap(({ body }) =>
        body.type === "tool" ? [...body.call.paths, ...wordsOf(body.call.command ?? "")] : [],
      )
      .filter((word) => word.includes("/"))
      .map((word) => resolveLinks(resolve(cwd, expandHome(word.replace(HOME_VARIABLE, "~")))))
      .filter((path) => isHidden(rules, path));
  }

  private tell({ id, projectId }: Thread, kind: "read" | "write", path: string): void {
    const told = this.told.get(id) ?? new Set();
    const folder = dirname(path);
    if (told.size >= MOST_PER_TURN || told.has(folder)) return;
    this.told.set(id, told.add(folder));
    const refused =
      kind === "read" ? `The sandbox hides ${path}.` : `The sandbox refused a write to ${path}.`;
    const isOutOfReach =
      isTrestlesOwn(this.paths, path) ||
      isInside(this.projects.require(projectId).path, path) ||
      /\/\.git(\/|$)/.test(path);
    if (isOutOfReach)
      return void this.transcripts.notice(id, {
        level: "warning",
        text: `${refused} Trestle's home, your checkout and git's own files are kept from it. Use another mode for this.`,
      });
    const wanted = kind === "read" ? path : grantToWrite(path);
    this.transcripts.notice(id, {
      level: "warning",
      text: `${refused} You can grant that to this project.`,
      command: `trestle project grants ${projectId} --${kind} ${quoteWord(wanted)}`,
      remedy: "grants",
      grants: { [kind]: [wanted] },
    });
  }
}
