import { createSignal, type JSX } from "solid-js";
import { useEnvironment } from "../environments/context.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { TextField } from "../ui/text-field.tsx";

/** Words, where quotes keep spaces in one. No shell is involved, so nothing else is special. */
function splitCommandLine(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

export default function AddProviderDialog(): JSX.Element {
  const { api, providers } = useEnvironment();
  const [label, setLabel] = createSignal("");
  const [line, setLine] = createSignal("");

  const add = (): Promise<unknown> => {
    const stem =
      label()
        .toLowerCase()
        .match(/[a-z0-9]+/g)
        ?.join("-") ?? "agent";
    let key = stem;
    for (let number = 2; providers()?.some((provider) => provider.key === key); number++)
      key = `${stem}-${number}`;
    const [command = "", ...args] = splitCommandLine(line());
    return api.providers.add.mutate({ key, entry: { kind: "acp", label: label(), command, args } });
  };

  return (
    <FormDialog
      title="Add an agent"
      submitLabel="Add"
      disabled={label().trim() === "" || line().trim() === ""}
      onSubmit={add}
    >
      <TextField label="Name" autofocus maxLength={60} value={label()} onChange={setLabel} />
      <TextField
        label="Command"
        class="font-mono"
        placeholder="my-agent --acp"
        hint="Any program that speaks the Agent Client Protocol on its standard input and output. It runs without a shell."
        spellcheck={false}
        value={line()}
        onChange={setLine}
      />
    </FormDialog>
  );
}
