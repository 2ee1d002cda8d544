import { commandLineOf, endProcesses, listProcesses } from "@trestle/system/process-table";

/** Whatever an agent starts inherits this, and so is known to be that agent's. */
export const AGENT_VARIABLE = "TRESTLE_AGENT_ID";

const GRACE_MS = 1000;

/** Agents quote a command for the shell that they run it in, each in its own way. */
const unquoted = (text: string): string => text.replace(/["'\\\s]/g, "");

/** A shell gives its process to the last command of a line, so only that one's words may be left to see. */
const lastCommand = (line: string): string =>
  (
    line
      .trim()
      .split(/&&|[;\n]/)
      .at(-1) ?? ""
  ).replace(/^\s*(exec\s+)?(\w+=\S*\s+)*|\s\d?>.*$/g, "");

/**
 * Ends a command that an agent runs in a process group of its own. `place` counts among those with the same words, oldest
 * first. False if there is none like it.
 */
export async function stopAgentCommand(
  agent: { id: string; pid: number },
  command: string,
  place: number,
): Promise<boolean> {
  const isAgents = (environment: string): boolean => environment.includes(`${AGENT_VARIABLE}=${agent.id}`);
  const leaders = (await listProcesses()).filter(
    ({ pid, group, environment }) => pid === group && pid !== agent.pid && isAgents(environment),
  );
  const lines = await Promise.all(
    leaders.map(async (entry) => ({ ...entry, line: unquoted(await commandLineOf(entry.pid)) })),
  );
  const whole = lines.filter(({ line }) => line.includes(unquoted(command)));
  const last = unquoted(lastCommand(command));
  const found = whole.length > 0 ? whole : lines.filter(({ line }) => last !== "" && line.endsWith(last));
  // One command can be the start of another.
  const leader = found.sort((a, b) => a.line.length - b.line.length || a.started - b.started)[place];
  if (leader)
    await endProcesses(({ group, session }) => group === leader.pid || session === leader.pid, GRACE_MS);
  return leader !== undefined;
}
