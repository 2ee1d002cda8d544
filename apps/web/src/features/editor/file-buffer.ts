import type { FileContent, TextFile } from "@trestle/protocol/files";
import { LIMITS } from "@trestle/protocol/limits";
import { messageOf } from "@trestle/protocol/refusal";
import { type Accessor, batch, createEffect, createSignal, onCleanup } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { fileSize } from "../../ui/format.ts";
import { isPageVisible } from "../../ui/media.ts";
import type { Edit, UnsavedEdits } from "./unsaved.ts";

/** One open file: what is on disk, and the user's edit of it. */
export interface FileBuffer {
  /** Undefined until it is known, and null if there is no such file. */
  disk: Accessor<FileContent | null | undefined>;
  diskText: Accessor<TextFile | undefined>;
  problem: Accessor<string | undefined>;
  /** Undefined where there is none to show. */
  text: Accessor<string | undefined>;
  isEdited: Accessor<boolean>;
  isSaving: Accessor<boolean>;
  /** The file is no longer the one that the edit began from. */
  isOutdated: Accessor<boolean>;
  type(text: string): void;
  /** Resolves with whether it was written. With `over`, it replaces the version that is shown as on disk. */
  save(options?: { over: true }): Promise<boolean>;
  /** Takes what changed on disk into the edit, and resolves with the number of places that clash. */
  merge(): Promise<number>;
  /** Gives the way to have the edit back. */
  discard(): () => void;
}

export function createFileBuffer(threadId: string, path: string, unsaved: UnsavedEdits): FileBuffer {
  const { api, isOwner } = useEnvironment();
  const [disk, setDisk] = createSignal<FileContent | null>();
  const [problem, setProblem] = createSignal<string>();
  const [isSaving, setSaving] = createSignal(false);
  const diskText = (): TextFile | undefined => {
    const file = disk();
    return file?.kind === "text" ? file : undefined;
  };
  const diskVersion = (): string | null => diskText()?.version ?? null;
  const edit = (): Edit | null => (isOwner ? unsaved.get(path) : null);
  const discard = (): void => unsaved.discard(path);

  createEffect(() => {
    if (!isPageVisible()) return;
    const onData = (file: FileContent | null): void => batch(() => void [setDisk(file), setProblem()]);
    const onError = (error: unknown): void => void setProblem(messageOf(error));
    onCleanup(api.files.watch.subscribe({ threadId, path }, { onData, onError }).unsubscribe);
  });
  // It was typed back, or saved in another tab, or its save's answer was lost.
  createEffect(() => !isSaving() && edit() && edit()?.text === diskText()?.text && discard());

  const write: FileBuffer["save"] = async (options) => {
    const sent = edit();
    if (!sent) return true;
    if (sent.text.length > LIMITS.viewedFileBytes)
      throw new Error(`A file of more than ${fileSize(LIMITS.viewedFileBytes)} cannot be saved here.`);
    setSaving(true);
    try {
      const version = options?.over ? diskVersion() : sent.version;
      const { saved, file } = await api.files.save.mutate({ threadId, path, version, text: sent.text });
      batch(() => {
        setDisk(file);
        const now = edit();
        if (!saved || !now) return;
        if (now.text === sent.text) discard();
        else unsaved.set(path, { text: now.text, version: diskVersion() }, sent.text);
      });
      return saved;
    } finally {
      setSaving(false);
    }
  };

  // A save names the version that the one before it wrote, so it waits for that.
  let lastSave: Promise<unknown> = Promise.resolve();
  const save: FileBuffer["save"] = (options) => {
    const saving = lastSave.then(() => write(options));
    lastSave = saving.catch(() => {});
    return saving;
  };

  const merge = async (): Promise<number> => {
    const text = edit()?.text;
    if (text === undefined) return 0;
    const merged = await api.files.merge.query({ threadId, path, base: unsaved.baseOf(path), text });
    // What was typed meanwhile is not in it.
    if (edit()?.text !== text) return merge();
    batch(() => {
      setDisk(merged.file);
      unsaved.set(path, { text: merged.text, version: merged.file.version }, merged.file.text);
    });
    return merged.clashes;
  };

  return {
    disk,
    diskText,
    problem,
    isSaving,
    save,
    merge,
    discard() {
      const [dropped, base] = [edit(), unsaved.baseOf(path)];
      discard();
      return () => dropped && !edit() && unsaved.set(path, dropped, base);
    },
    text: () => edit()?.text ?? diskText()?.text,
    isEdited: () => edit() !== null,
    isOutdated: () =>
      !isSaving() && disk() !== undefined && edit() !== null && edit()?.version !== diskVersion(),
    type(text) {
      const current = edit();
      if (current) unsaved.set(path, { text, version: current.version });
      else unsaved.set(path, { text, version: diskVersion() }, diskText()?.text ?? "");
    },
  };
}
