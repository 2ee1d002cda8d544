import type { Grants } from "./sandbox.ts";

export const GRANT_KINDS = ["read", "write", "hosts", "variables"] as const;

const grantsBy = (list: (kind: keyof Grants) => string[]): Grants => ({
  read: list("read"),
  write: list("write"),
  hosts: list("hosts"),
  variables: list("variables"),
});

export const NO_GRANTS: Grants = grantsBy(() => []);

export const joinGrants = (...all: Partial<Grants>[]): Grants =>
  grantsBy((kind) => [...new Set(all.flatMap((grants) => grants[kind] ?? []))]);

export const grantsBeyond = (wanted: Grants, had: Grants): Grants =>
  grantsBy((kind) => wanted[kind].filter((each) => !had[kind].includes(each)));

const VERBS: Record<keyof Grants, string> = {
  read: "Read",
  write: "Change",
  hosts: "Connect to",
  variables: "Use the variable",
};

const PLACES: Record<string, string> = {
  $PROJECTS: "your projects' folders",
  $WORKTREES: "threads' worktrees",
};

const named = (grant: string): string => PLACES[grant] ?? grant;

/** In plain words, a line for each kind. */
export const sumUpGrants = (grants: Grants): string[] =>
  GRANT_KINDS.filter((kind) => grants[kind].length > 0).map(
    (kind) => `${VERBS[kind]} ${grants[kind].map(named).join(", ")}`,
  );

/** In plain words, a line each. */
export const explainGrants = (grants: Grants): string[] =>
  GRANT_KINDS.flatMap((kind) => grants[kind].map((each) => `${VERBS[kind]} ${named(each)}`));
