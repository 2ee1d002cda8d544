import { splitCommandLine } from "@trestle/protocol/command-line";
import type { JSX } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { Picker } from "../../ui/picker.tsx";
import { TextArea, TextField } from "../../ui/text-field.tsx";

const EVERY_PROJECT = "all";

export default function AddMcpServerDialog(): JSX.Element {
  const { api, drafts, projects } = useEnvironment();
  const form = drafts.about("provider", "new", "mcp-server");
  const name = form.field("name", "");
  const target = form.field("target", "");
  const project = form.field("project", EVERY_PROJECT);
  const secrets = form.field("secrets", "", { inMemory: () => true });
  const isAddress = (): boolean => /^https?:\/\//.test(target.get().trim());

  const add = async (): Promise<void> => {
    const [command = "", ...args] = splitCommandLine(target.get());
    await api.mcpServers.add.mutate({
      name: name.get().trim(),
      projectId: project.get() === EVERY_PROJECT ? null : project.get(),
      target: isAddress() ? { url: target.get().trim() } : { command, args },
      secrets: Object.fromEntries(secrets.get().split("\n").flatMap(readSecret)),
    });
  };
  return (
    <FormDialog
      title="Add an MCP server"
      submitLabel="Add"
      disabled={name.get().trim() === "" || target.get().trim() === ""}
      drafts={form}
      onSubmit={add}
    >
      <TextField label="Name" autofocus maxLength={40} value={name.get()} onChange={name.set} />
      <TextField
        label="Command or address"
        class="font-mono"
        spellcheck={false}
        hint="A command runs without a shell. An address starts with http:// or https://."
        value={target.get()}
        onChange={target.set}
      />
      <TextArea
        label={isAddress() ? "Headers" : "Variables"}
        class="min-h-14 font-mono"
        spellcheck={false}
        placeholder={isAddress() ? "Authorization: Bearer …" : "API_TOKEN=…"}
        hint="One to a line. They are kept as secrets, and never shown again."
        value={secrets.get()}
        onChange={secrets.set}
      />
      <div class="flex items-center gap-2">
        <span class="font-medium">For</span>
        <Picker
          label="For"
          options={[
            { id: EVERY_PROJECT, label: "All projects" },
            ...projects.rows().map(({ id, name: label }) => ({ id, label })),
          ]}
          value={project.get()}
          onChange={project.set}
        />
      </div>
    </FormDialog>
  );
}

function readSecret(line: string, index: number): [string, string][] {
  if (line.trim() === "") return [];
  const [, name, value = ""] = /^([\w-]+)\s*[=:]\s*(.*)$/.exec(line.trim()) ?? [];
  if (!name) throw new Error(`Write line ${index + 1} as NAME=value.`);
  return [[name, value]];
}
