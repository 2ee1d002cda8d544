import type { NewToken } from "@trestle/protocol/access";
import Eye from "lucide-solid/icons/eye";
import ShieldOff from "lucide-solid/icons/shield-off";
import { createSignal, type JSX } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { Picker, type PickerOption } from "../../ui/picker.tsx";
import { TextField } from "../../ui/text-field.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { bestAddress } from "./addresses.ts";

// Nobody is there to ask, so the modes between these two would only read as well.
type AgentMode = NonNullable<NewToken["mode"]>;

const MODES: PickerOption<AgentMode>[] = [
  { id: "read-only", label: "Read only", description: "Reads projects, threads and tasks.", icon: Eye },
  {
    id: "full-access",
    label: "Full access",
    description: "Also starts and prompts agents, which run programs as you.",
    icon: ShieldOff,
  },
];

export default function AgentTokenDialog(): JSX.Element {
  const environment = useEnvironment();
  const label = environment.drafts.about("token", "new").field("label", "");
  const [mode, setMode] = createSignal<AgentMode>("read-only");
  const create = async (): Promise<void> => {
    const terms = { role: "agent" as const, mode: mode(), label: label.get().trim() || "Outside agent" };
    const { token, mcpUrl } = await environment.api.access.createToken.mutate(terms);
    const url = `${bestAddress(mcpUrl.replace(/\/mcp$/, ""), environment)}/mcp`;
    openDialog(() => import("./client-configuration-dialog.tsx"), { token, url }, environment);
  };
  return (
    <FormDialog title="Connect an outside agent" submitLabel="Make token" drafts={label} onSubmit={create}>
      <p class="text-muted-foreground">
        Any MCP client can use the tools of {environment.name()} and of its plugins. The token reaches nothing
        else.
      </p>
      <TextField
        label="Name"
        autofocus
        placeholder="Outside agent"
        maxLength={100}
        value={label.get()}
        onChange={label.set}
      />
      <div class="flex items-center gap-1">
        Mode
        <Picker label="Mode" options={MODES} value={mode()} onChange={setMode} />
      </div>
    </FormDialog>
  );
}
