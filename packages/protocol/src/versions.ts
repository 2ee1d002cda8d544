/** Goes up when a bridge and the app of the release before can no longer work together. Version 0.1.0 has none. */
export const PROTOCOL = 2;

export const isOlder = (version: string, than: string): boolean =>
  version.localeCompare(than, "en", { numeric: true }) < 0;
