import { randomUUID } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { chown, lstat, open, readdir, readFile, rm, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { MergedText, SaveOutcome } from "@trestle/protocol/files";
import { LIMITS, MiB } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import { errorCode } from "@trestle/system/files";
import { syncFolder } from "@trestle/system/synced-files";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { HandEdit } from "../../records/checkpoints.ts";
import { type Checkouts, holderOf } from "../../workspace/checkouts.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import { permissionsOf } from "../../workspace/checkpoints/items.ts";
import type { ThreadFiles } from "../../workspace/files/browse.ts";
import { follow, nameAt, notFound, type Place } from "../../workspace/files/places.ts";
import { inFormOf, toTextFile, versionOfBytes } from "../../workspace/files/text-form.ts";
import { mergeFile } from "../../workspace/git/merge-file.ts";
import { rawPath } from "../../workspace/git/raw-paths.ts";
import { writeBlob } from "../../workspace/git/trees.ts";
import type { Standings } from "../threads/standings.ts";

const MINE = "Yours";

const WHY: Record<string, string> = {
  EACCES: "You have no permission to change it.",
  EPERM: "You have no permission to change it.",
  EEXIST: "A file is in the way.",
  ENOTDIR: "A file is where one of its folders would be.",
  ENAMETOOLONG: "That name is too long.",
  EROFS: "Its disk is read-only.",
};

const wholePath = ({ folder, path }: Place): string => join(folder, path);

/** The user's own changes to a thread's files. One made during a turn is recorded, so that undoing the turn keeps it. */
export class Editing {
  constructor(
    private readonly checkouts: Checkouts,
    private readonly checkpoints: Checkpoints,
    private readonly conversations: Conversations,
    private readonly files: ThreadFiles,
    private readonly standings: Standings,
  ) {}

  /** Replaces that version of the file, or with null makes a file that is not there. */
  async save(threadId: string, path: string, version: string | null, text: string): Promise<SaveOutcome> {
    const written = await this.step(threadId, path, async () => {
      const content = await (version === null
        ? this.writeNew(threadId, path, text)
        : this.replace(threadId, path, version, text));
      if (content) this.tell(threadId, `edited ${path}`);
      return content;
    });
    if (!written) return { saved: false, file: await this.files.readIfThere(threadId, path) };
    return { saved: true, file: { ...toTextFile(written, written.length), bytes: written.length } };
  }

  /** Joins an edit of `base` with what is on disk now. It writes nothing. */
  async merge(threadId: string, path: string, base: string, text: string): Promise<MergedText> {
    const file = await this.files.read(threadId, path);
    if (file.kind !== "text" || file.readOnly)
      throw new Refusal("CONFLICT", `${path} is no longer a text file that can be edited here.`);
    const labels = [MINE, "Before", "On disk"].flatMap((label) => ["-L", label]);
    const { content, isClean } = await mergeFile({ ours: text, base, theirs: file.text }, ...labels);
    const merged = content.toString();
    const clashes = isClean ? 0 : merged.split(`<<<<<<< ${MINE}`).length - 1;
    if (!isClean && clashes === 0)
      throw new Refusal("CONFLICT", `Git cannot join the two versions of ${path}.`);
    return { text: merged, clashes, file };
  }

  create(threadId: string, requested: string, kind: "file" | "folder"): Promise<string> {
    return this.step(threadId, requested, async () => {
      const place = await nameAt(this.checkouts.folderOf(threadId), requested);
      refuseTaken(place);
      if (kind === "file") await this.writeNew(threadId, place.path, "");
      else {
        mkdirSync(wholePath(place), { recursive: true });
        const mode = permissionsOf(statSync(wholePath(place)));
        this.record(threadId, { type: "folder", path: rawPath(place.path), mode });
      }
      return place.path;
    });
  }

  rename(threadId: string, requested: string, wanted: string): Promise<string> {
    return this.step(threadId, requested, async () => {
      const from = await this.existing(threadId, requested);
      if (existsSync(join(wholePath(from), ".git")))
        throw new Refusal(
          "CONFLICT",
          `${from.path} is a git repository, and would lose its links. Move it with git.`,
        );
      const to = await nameAt(from.folder, wanted);
      // Where the disk ignores case, a file is in the way of its own new name.
      const isRecased = from.path !== to.path && from.path.toLowerCase() === to.path.toLowerCase();
      const found = lstatSync(wholePath(to), { throwIfNoEntry: false });
      if (!isRecased || found?.ino !== lstatSync(wholePath(from)).ino) refuseTaken(to);
      if (to.path.startsWith(`${from.path}/`))
        throw new Refusal("BAD_REQUEST", "A folder cannot be moved into itself.");
      mkdirSync(dirname(wholePath(to)), { recursive: true });
      renameSync(wholePath(from), wholePath(to));
      this.record(threadId, { type: "move", path: rawPath(from.path), to: rawPath(to.path) });
      this.tell(threadId, `renamed ${from.path} to ${to.path}`);
      return to.path;
    });
  }

  /** Resolves with the checkpoint that undoes it. Outside a repository there is none. */
  async remove(threadId: string, requested: string): Promise<number | null> {
    const place = await this.existing(threadId, requested);
    const inside = (await lstat(wholePath(place))).isDirectory()
      ? await readdir(wholePath(place), { recursive: true, withFileTypes: true })
      : [];
    if (inside.some(({ name }) => name === ".git"))
      throw new Refusal(
        "CONFLICT",
        `${place.path} holds a git repository, which no undo could bring back. Delete it in a terminal.`,
      );
    const remove = async (): Promise<void> => {
      await explained(requested, () => rm(wholePath(place), { recursive: true }));
      this.record(threadId, { type: "remove", path: rawPath(place.path) });
      this.tell(threadId, `deleted ${place.path}`);
    };
    if (!holderOf(await this.checkouts.all(threadId), place.path)) return remove().then(() => null);
    const about = { threadId, kind: "discard", label: `Delete ${place.path}` } as const;
    const number = await this.checkpoints.aroundAll(about, remove);
    await this.standings.count(threadId);
    return this.checkpoints.list(threadId).some((each) => each.number === number) ? number : null;
  }

  /** No snapshot is taken meanwhile, so the edit is wholly inside a turn or wholly outside. */
  private async step<Result>(threadId: string, path: string, work: () => Promise<Result>): Promise<Result> {
    const result = await this.checkpoints.betweenTurns(threadId, () => explained(path, work));
    this.checkouts.changes.notify(threadId);
    void this.standings.count(threadId);
    return result;
  }

  private async existing(threadId: string, requested: string): Promise<Place> {
    const place = await nameAt(this.checkouts.folderOf(threadId), requested);
    if (!(await lstat(wholePath(place)).catch(() => null))) throw notFound(requested);
    return place;
  }

  private async writeNew(threadId: string, requested: string, text: string): Promise<Buffer | null> {
    const place = await nameAt(this.checkouts.folderOf(threadId), requested);
    const content = withinLimit(Buffer.from(text));
    const record = await this.prepareRecord(threadId, place, null, content);
    if (lstatSync(wholePath(place), { throwIfNoEntry: false })) return null;
    mkdirSync(dirname(wholePath(place)), { recursive: true });
    writeFileSync(wholePath(place), content, { flag: "wx", flush: true });
    record();
    return content;
  }

  private async replace(
    threadId: string,
    requested: string,
    version: string,
    text: string,
  ): Promise<Buffer | null> {
    const current = await this.files.readIfThere(threadId, requested);
    if (current?.kind !== "text" || current.version !== version) return null;
    if (current.readOnly) throw new Refusal("BAD_REQUEST", current.readOnly);
    const place = await follow(this.checkouts.folderOf(threadId), requested);
    const target = wholePath(place);
    const [before, stats] = await Promise.all([readFile(target), stat(target)]);
    const content = withinLimit(inFormOf(before, text));
    const record = await this.prepareRecord(threadId, place, before, content);
    const staged = join(dirname(target), `.${basename(target).slice(0, 50)}.${randomUUID()}~`);
    try {
      const file = await open(staged, "wx", 0o600);
      await file
        .writeFile(content)
        .then(() => file.chmod(permissionsOf(stats)))
        .then(() => file.sync())
        .finally(() => file.close());
      // Only root may give a file away, and only then does it matter.
      await chown(staged, stats.uid, stats.gid).catch(() => {});
      // With no pause between the two, so that the agent has next to no time to write in between.
      if (versionOfBytes(before) !== version || !readFileSync(target).equals(before)) return null;
      renameSync(staged, target);
    } finally {
      await rm(staged, { force: true });
    }
    record();
    syncFolder(dirname(target));
    return content;
  }

  /** Keeps both versions if a turn is running, and returns the way to record that one has replaced the other. */
  private async prepareRecord(
    threadId: string,
    place: Place,
    old: Buffer | null,
    content: Buffer,
  ): Promise<() => void> {
    const checkout =
      this.checkpoints.store.hasOpen(threadId) &&
      holderOf(await this.checkouts.all(threadId), place.path)?.checkout;
    if (!checkout) return () => {};
    const vault = this.checkpoints.vaults.repositoryOf(threadId, checkout);
    const [before, after] = [old && (await writeBlob(vault, old)), await writeBlob(vault, content)];
    return () => {
      const mode = permissionsOf(statSync(wholePath(place)));
      this.record(threadId, { type: "write", path: rawPath(place.path), before, after, mode });
    };
  }

  private record(threadId: string, edit: HandEdit): void {
    this.checkpoints.store.addHandEdit(threadId, edit);
  }

  private tell(threadId: string, what: string): void {
    this.conversations.tellLater(
      threadId,
      `The user ${what} by hand. Keep that change, and do not rely on what you read before it.`,
    );
  }
}

function withinLimit(content: Buffer): Buffer {
  if (content.length <= LIMITS.viewedFileBytes) return content;
  throw new Refusal(
    "PAYLOAD_TOO_LARGE",
    `A file of more than ${LIMITS.viewedFileBytes / MiB} MB cannot be saved here.`,
  );
}

function refuseTaken(place: Place): void {
  if (lstatSync(wholePath(place), { throwIfNoEntry: false }))
    throw new Refusal("CONFLICT", `${place.path} exists already. Choose another name.`);
}

async function explained<Result>(path: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    const why = WHY[String(errorCode(error))];
    throw why ? new Refusal("BAD_REQUEST", `${path} was not changed. ${why}`) : error;
  }
}
