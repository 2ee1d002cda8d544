import { commandLineOf, endProcesses, listProcesses } from "@trestle/system/process-table";

/** Whatever an agent starts inherits this, and so is known to be that agent's. */
export const AGENT_VARIABLE = "TRESTLE_AGENT_ID";

const GRACE_MS = 1000;

/** Agents quote a command for the shell that they run it in, each in its own way. */
const unquoted = (text: string): string => text.replace(/["'\\\s]/g, "");

/** Ends a command that an agent runs in a process group of its own. False if there is none like it. */
export async function stopAgentCommand(
  agent: { id: string; pid: number },
  command: string,
): Promise<boolean> {
  const isAgents = (environment: string): boolean => environment.includes(`${AGENT_VARIABLE}=${agent.id}`);
  const leaders = (await listProcesses()).filter(
    ({ pid, group, environment }) => pid === group && pid !== agent.pid && isAgents(environment),
  );
  const lines = await Promise.all(
    leaders.map(async ({ pid }) => ({ pid, line: unquoted(await commandLineOf(pid)) })),
  );
  // One command can be the start of another.
  const [leader] = lines
    .filter(({ line }) => line.includes(unquoted(command)))
    .sort((a, b) => a.line.length - b.line.length);
  if (leader)
    await endProcesses(({ group, session }) => group === leader.pid || session === leader.pid, GRACE_MS);
  return leader !== undefined;
}
