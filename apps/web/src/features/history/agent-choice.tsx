import Bot from "lucide-solid/icons/bot";
import type { JSX } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Picker } from "../../ui/picker.tsx";

/** Offers the ACP agents that are installed, since only those can be given a conversation. */
export function AgentChoice(props: { value: string | undefined; onChange(key: string): void }): JSX.Element {
  const { providers } = useEnvironment();
  const options = (): { id: string; label: string }[] =>
    (providers() ?? [])
      .filter(({ kind, available }) => kind === "acp" && available)
      .map(({ key, label }) => ({ id: key, label }));
  return (
    <div class="flex">
      <Picker label="Agent" icon={Bot} options={options()} value={props.value} onChange={props.onChange} />
    </div>
  );
}
