import { browserStore, type StoreKey } from "./browser-store.ts";

interface OldReview {
  viewed: Record<string, string | undefined>;
  commitMessage: string;
}

/** Moves the composer's drafts and the review notes that 0.1.0 stored to their places below `root`. */
export async function migrateDrafts(environmentId: string, root: StoreKey): Promise<void> {
  const keep = (key: StoreKey, value: unknown): Promise<void> =>
    browserStore.set([...root, "thread", ...key], { value, at: Date.now() });
  const old = await Promise.all(
    ["drafts", "review"].map((name) => browserStore.entries([environmentId, name])),
  );
  for (const [key, value] of old.flat()) {
    const [, name, threadId = "", ...rest] = key;
    if (name === "drafts") await keep([threadId, "message", ...rest], value);
    else if (rest.length > 0) await keep([threadId, ...rest], value);
    else {
      const { viewed, commitMessage } = value as OldReview;
      await keep([threadId, "review", "viewed"], viewed);
      if (commitMessage) await keep([threadId, "commit", "message"], commitMessage);
    }
    await browserStore.set(key, undefined);
  }
}
