import { expandHome } from "@trestle/system/files";
import { type Command, Option } from "commander";
import { printable } from "../output.ts";
import { TEMPLATES, type TemplateName } from "../scaffold/templates.ts";
import type { GlobalOptions } from "../target.ts";

export function addNewCommand(plugin: Command): void {
  const summaries = Object.entries(TEMPLATES).map(([name, { summary }]) => `  ${name.padEnd(10)}${summary}`);
  plugin
    .command("new <dir>")
    .description("start a plugin in a new folder; needs no bridge")
    .addOption(
      new Option("--template <name>", "what to start from").choices(Object.keys(TEMPLATES)).default("panel"),
    )
    .option("--id <id>", "the plugin's id (default: made from the folder's name)")
    .addHelpText("after", `\nTemplates:\n${summaries.join("\n")}`)
    .action(async (dir: string, flags: { template: TemplateName; id?: string }, command: Command) => {
      const { scaffold, SDK_GUIDE } = await import("../scaffold/scaffold.ts");
      const made = await scaffold(expandHome(dir), flags.template, flags.id);
      if (command.optsWithGlobals<GlobalOptions>().json) return console.log(JSON.stringify(made));
      const { id, name, path } = made;
      const { build, tryIt } = TEMPLATES[flags.template];
      const steps = [
        ...(build ? ["npm install", "npm run build"] : []),
        "trestle plugin link .",
        `trestle plugin enable ${id}`,
        ...(build ? ["npm run dev"] : []),
      ];
      const list = steps.map((step) => `  ${step}\n`).join("");
      console.log(printable(`Made ${name} in ${path}. In that folder:\n\n${list}\n${tryIt(name)}`));
      console.log(printable(`The reference starts at ${SDK_GUIDE}`));
    });
}
