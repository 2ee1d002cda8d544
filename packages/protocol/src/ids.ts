/** A random UUID. `crypto.randomUUID` is missing on plain HTTP under a host name, which is not a secure context. */
export function newId(): string {
  const digit = (mask: number, base: number): string =>
    (((crypto.getRandomValues(new Uint8Array(1))[0] ?? 0) & mask) | base).toString(16);
  return "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (place) =>
    place === "x" ? digit(15, 0) : digit(3, 8),
  );
}

// Browsers and Node both have it, and this package has the types of neither.
declare const crypto: { getRandomValues(array: Uint8Array): Uint8Array };
