import type { Scan, Work } from "./scan.ts";

const NAMED_FILES = 3;
const LONGEST_NAME = 200;
const LONGEST_TOOLTIP = 280;
/** Enough to notice a new file in any clash that a person would read through. */
const REMEMBERED_FILES = 50;

/** For each thread, the files that it has been warned of, by the other thread's id or "base". */
export type Told = Record<string, Record<string, string[]>>;

interface Advisory {
  session_id: string;
  severity: "info" | "warning";
  message: string;
}

const short = (name: string): string => (name.length > LONGEST_NAME ? `…${name.slice(-LONGEST_NAME)}` : name);

function list(files: string[]): string {
  const more = files.length > NAMED_FILES ? ` and ${files.length - NAMED_FILES} more` : "";
  return files.slice(0, NAMED_FILES).map(short).join(", ") + more;
}

/** A thread's clashes. `other` is null for its base. */
export function clashesOf(work: Work, { clashes }: Scan): { other: Work | null; files: string[] }[] {
  const withThreads = clashes.flatMap(({ pair: [one, two], files }) =>
    one === work || two === work ? { other: one === work ? two : one, files } : [],
  );
  return [
    ...(work.baseConflicts.length > 0 ? [{ other: null, files: work.baseConflicts }] : []),
    ...withThreads,
  ];
}

export function badgesFor(found: Scan): (Omit<Advisory, "message"> & Record<"label" | "tooltip", string>)[] {
  return found.works.flatMap((work) => {
    const rivals = clashesOf(work, found).map(({ other }) =>
      other ? `“${other.title}”` : (work.base ?? "its base"),
    );
    const tooltip = `Conflicts with ${list(rivals)}`.slice(0, LONGEST_TOOLTIP);
    return rivals.length > 0 ? { session_id: work.id, severity: "warning", label: "Clash", tooltip } : [];
  });
}

/** A thread is warned when a clash begins or reaches another file, and told when its last one has gone. */
export function warningsFor(found: Scan, before: Told): { told: Told; advisories: Advisory[] } {
  const told: Told = {};
  const advisories: Advisory[] = [];
  // Not knowing is no all-clear.
  const unknown = found.unchecked.map(({ thread }) => thread.id);
  for (const id of unknown) told[id] = before[id] ?? {};

  for (const work of found.works) {
    const earlier = before[work.id] ?? {};
    const now = Object.fromEntries(Object.entries(earlier).filter(([id]) => unknown.includes(id)));
    for (const { other, files } of clashesOf(work, found)) {
      const key = other?.id ?? "base";
      const remembered = files.slice(0, REMEMBERED_FILES);
      now[key] = remembered;
      if (remembered.every((file) => earlier[key]?.includes(file))) continue;
      const rival = other ? `“${short(other.title)}”` : short(work.base ?? "its base");
      const message = `This thread's changes conflict with ${rival} in ${list(files)}.`;
      advisories.push({ session_id: work.id, severity: "warning", message });
    }
    if (Object.keys(now).length === 0 && Object.keys(earlier).length > 0)
      advisories.push({
        session_id: work.id,
        severity: "info",
        message: "This thread's conflicts are gone.",
      });
    told[work.id] = now;
  }
  return { told, advisories };
}
