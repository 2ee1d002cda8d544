interface Watchable<Value> {
  onData(value: Value): void;
  onError(error: unknown): void;
}

/** Resolves with the first value of a subscription that `isOver`. After `seconds`, it fails with `stillSo`. */
export function until<Value>(
  subscribe: (observer: Watchable<Value>) => unknown,
  isOver: (value: Value) => boolean,
  { seconds, stillSo }: { seconds?: number; stillSo?: string } = {},
): Promise<Value> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new Error(`${stillSo} after ${seconds} seconds.`));
    const onData = (value: Value): void => {
      if (isOver(value)) resolve(value);
      // Counted from the first answer, so that a timeout of 0 asks once.
      else if (seconds !== undefined) setTimeout(giveUp, seconds * 1000).unref();
    };
    subscribe({ onData, onError: reject });
  });
}
