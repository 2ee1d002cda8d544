import type { TestCheck, TestReport } from "@trestle/protocol/plugin-test";
import type { Command } from "commander";
import { readText } from "../invocation.ts";
import { loadBridge } from "../load-bridge.ts";
import { printable, styled } from "../output.ts";
import type { GlobalOptions } from "../target.ts";

const LONGEST_DETAIL = 300;

interface Flags extends GlobalOptions {
  package: string;
  scenario?: string[];
  providerTurn?: string;
}

export function addPluginTestCommand(plugin: Command): void {
  plugin
    .command("test")
    .description("check a plugin's folder against its format's contract, with no bridge")
    .requiredOption("--package <dir>", "the plugin's folder")
    .option(
      "--scenario <file>",
      "calls to make, a JSON object on each line; may be repeated",
      (file: string, earlier: string[] = []) => [...earlier, file],
    )
    .option("--provider-turn <text>", "send each provider this prompt, and require a whole turn")
    .action((_, command: Command) => test(command.optsWithGlobals<Flags>()));
}

async function test(flags: Flags): Promise<void> {
  const providerTurn = flags.providerTurn === undefined ? null : await readText(flags.providerTurn);
  // The plugin is in a process group of its own, which Ctrl+C does not reach.
  const interrupted = new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, resolve);
  });
  const report = await (await loadBridge()).testPlugin({
    folder: flags.package,
    scenarios: flags.scenario ?? [],
    providerTurn,
    interrupted,
    onCheck: (check) => flags.json || console.log(describe(check)),
  });
  if (flags.json) console.log(JSON.stringify(report));
  else if (report.ok) console.log(printable(`\n${report.plugin?.name} passed every check.`));
  if (!report.ok) throw new Error(printable(explainFailure(report)));
}

function describe({ name, ok, detail }: TestCheck): string {
  if (!ok) return `${styled("red", "FAIL")}  ${printable(name)}`;
  const short = detail.length > LONGEST_DETAIL ? `${detail.slice(0, LONGEST_DETAIL)}…` : detail;
  return `${styled("green", "ok")}    ${printable(name)}${short && styled("dim", `  ${printable(short)}`)}`;
}

function explainFailure({ checks, log }: TestReport): string {
  const { name, rule, detail } = checks.at(-1) ?? {};
  const tail = log.length > 0 ? ["", "The end of its log:", ...log.map((line) => `  ${line}`)] : [];
  return ["", `Broken rule (${name}): ${rule}`, detail, ...tail].join("\n");
}
