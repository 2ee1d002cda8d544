/**
 * Tells followers which keys changed, and leaves reading the values to them. A slow follower therefore costs
 * one set of keys however far behind it is.
 */
export class Changes<Key = void> {
  private readonly listeners = new Set<(key: Key) => void>();

  notify(key: Key): void {
    for (const listener of this.listeners) listener(key);
  }

  listen(listener: (key: Key) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Yields at once with no keys, for the first read, and then the keys changed since the last yield. */
  async *follow(signal: AbortSignal | undefined, only?: Key): AsyncGenerator<Key[]> {
    const changed = new Set<Key>();
    let wake = (): void => {};
    const onAbort = (): void => wake();
    const stopListening = this.listen((key) => {
      if (only !== undefined && key !== only) return;
      changed.add(key);
      wake();
    });
    signal?.addEventListener("abort", onAbort);
    try {
      while (!signal?.aborted) {
        const keys = [...changed];
        changed.clear();
        yield keys;
        if (changed.size > 0 || signal?.aborted) continue;
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
    } finally {
      stopListening();
      signal?.removeEventListener("abort", onAbort);
    }
  }
}
