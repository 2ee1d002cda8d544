const AT_ONCE = 4;

/** Asks the bridge about many threads, a few at a time, since each answer takes runs of git. */
export async function reportAll<Report>(
  threads: { id: string }[],
  report: (threadId: string) => Promise<Report>,
): Promise<Report[]> {
  const reports: Report[] = [];
  for (let start = 0; start < threads.length; start += AT_ONCE)
    reports.push(...(await Promise.all(threads.slice(start, start + AT_ONCE).map(({ id }) => report(id)))));
  return reports;
}
