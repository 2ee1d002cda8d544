import type { Check } from "@trestle/protocol/environment";
import { messageOf } from "@trestle/protocol/refusal";
import type { Command } from "commander";
import { loadBridge } from "../load-bridge.ts";
import { printable, styled } from "../output.ts";
import type { GlobalOptions } from "../target.ts";

const MARKS = { ok: ["green", "✓"], missing: ["dim", "-"], problem: ["red", "✗"] } as const;

export function addDoctorCommand(program: Command): void {
  program
    .command("doctor")
    .description("show what is installed, what is missing, and the fix")
    .action(async (_, command: Command) => {
      const options = command.optsWithGlobals<GlobalOptions>();
      const checks = await examine(options);
      const problems = checks.filter(({ status }) => status === "problem");
      console.log(options.json ? JSON.stringify({ ok: problems.length === 0, checks }) : describe(checks));
      if (problems.length > 0)
        throw new Error(`Needs fixing: ${problems.map(({ name }) => name).join(", ")}.`);
    });
}

/** A running bridge answers for itself, since its PATH and its machine may not be this command's. */
async function examine(options: GlobalOptions): Promise<Check[]> {
  const bridge = (detail: string, status: Check["status"], fix: string | null): Check => ({
    name: "Bridge",
    status,
    detail,
    fix,
  });
  const paths = (await import("../target.ts")).stoppedHome(options);
  if (!paths) {
    const { withBridge } = await import("../connection.ts");
    return withBridge(options, async (api, { url }) => [
      bridge(`running at ${url}`, "ok", null),
      ...(await api.environment.doctor.query()),
    ]);
  }
  return loadBridge().then(
    async (module) => [
      bridge("not running", "missing", "trestle serve"),
      ...(await module.examineHome(paths.root)),
    ],
    (error: unknown) => [bridge(messageOf(error), "problem", "Install and build Trestle again.")],
  );
}

function describe(checks: Check[]): string {
  const width = Math.max(...checks.map(({ name }) => name.length));
  const lines = checks.map(({ name, status, detail, fix }) => {
    const [colour, mark] = MARKS[status];
    const text = printable(fix ? `${detail}${status === "problem" ? "\n" : ": "}${fix}` : detail);
    return `${styled(colour, mark)} ${printable(name).padEnd(width)}  ${text.replaceAll("\n", "\n".padEnd(width + 5))}`;
  });
  return lines.join("\n");
}
