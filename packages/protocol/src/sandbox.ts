import { z } from "zod";

const MOST_GRANTS = 100;

const list = <Item extends z.ZodType<string, string>>(item: Item) =>
  z
    .array(item)
    .max(MOST_GRANTS)
    .transform((items) => [...new Set(items)])
    .default([]);

const Host = z.lazy(() =>
  z
    .string()
    .trim()
    .toLowerCase()
    .max(260)
    .regex(
      /^(\*\.[a-z0-9_-]+\.[a-z0-9_.-]+|[a-z0-9_][a-z0-9_.-]*|\[[0-9a-f:.]+\])(:[1-9]\d{0,4})?$/,
      'A host is a name such as "example.com", "*.example.com" or "localhost:5432", with no "https://" and no path',
    )
    .refine((host) => !(Number(/:(\d+)$/.exec(host)?.[1]) > 65_535), "A port is at most 65535"),
);

const path = (start: RegExp, rule: string): z.ZodString =>
  z
    .string()
    .trim()
    .max(1000)
    .regex(start, rule)
    .regex(/^[^*?[\]\p{Cc}]*$/u, "A path names one file or folder, and has none of * ? [ ]");

const Path = path(/^(\/|~(\/|$))/, 'A path begins with "/" or "~/"');

const PluginPath = path(
  /^(\/|~(\/|$)|\$(PROJECTS|WORKTREES)$)/,
  'A path begins with "/" or "~/", or is "$PROJECTS" or "$WORKTREES"',
);

const Variable = z
  .string()
  .trim()
  .regex(/^[A-Za-z_]\w{0,99}$/, "Name a variable, such as NPM_TOKEN, without its value");

/** What a sandbox may use beyond what it always may. */
export const Grants = z.lazy(() =>
  z.strictObject({
    read: list(Path),
    write: list(Path),
    hosts: list(Host),
    variables: list(Variable),
  }),
);
export type Grants = z.infer<typeof Grants>;

export const PluginGrants = z.lazy(() =>
  Grants.unwrap().extend({ read: list(PluginPath), write: list(PluginPath) }),
);

/** The user's own choice for a plugin. With `all`, it is kept only from Trestle's home. */
export const PluginConfinement = z.lazy(() =>
  z.discriminatedUnion(
    "all",
    [
      z.strictObject({ all: z.literal(true) }),
      PluginGrants.unwrap().extend({ all: z.undefined().optional() }),
    ],
    'Give an object. It confines a plugin with "read", "write" and "hosts". "all" can only be true',
  ),
);
export type PluginConfinement = z.infer<typeof PluginConfinement>;

export interface ProjectGrants {
  granted: Grants;
  /** What the repository asks for and has not been granted. */
  asked: Grants;
  /** Why the repository's file cannot be read. */
  problem?: string;
}

export interface PluginSandbox {
  /** Why this machine cannot confine it. */
  problem: string | null;
  /** What it is confined to. Null if it may use all but Trestle's home. */
  grants: Grants | null;
  /** The user has chosen that, in place of what it declares. */
  isChosen: boolean;
  declared: Grants | null;
  /** The latest since Trestle started. */
  refused: Refused[];
}

export interface Refused {
  kind: "write" | "hosts";
  target: string;
  /** What to add to that list in order to allow it. */
  grant: string;
}
