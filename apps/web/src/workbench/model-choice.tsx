import { type JSX, Show } from "solid-js";
import { useEnvironment } from "../client/context.ts";
import { Picker } from "../ui/picker.tsx";

/** It shows nothing until the provider has run once, and so has named its models. */
export function ModelChoice(props: {
  provider: string | undefined;
  value: string | undefined;
  onChange(id: string): void;
}): JSX.Element {
  const { providers } = useEnvironment();
  return (
    <Show when={providers()?.find(({ key }) => key === props.provider)?.offer?.models}>
      {(models) => (
        <Show when={models().choices.length > 1}>
          <Picker
            label="Model"
            options={models().choices}
            value={props.value ?? models().current}
            onChange={props.onChange}
          />
        </Show>
      )}
    </Show>
  );
}
