import { useNavigate } from "@solidjs/router";
import Server from "lucide-solid/icons/server";
import { type JSX, Show } from "solid-js";
import { useEnvironment } from "../client/context.ts";
import type { Environment } from "../client/environment.ts";
import { environments, hasSeveral } from "../client/environments.ts";
import { Picker } from "../ui/picker.tsx";
import { CONNECTION } from "./connection-mark.tsx";

/** Shows the page at `path` for another environment. With only one, it draws nothing. */
export function EnvironmentPicker(props: { path: string }): JSX.Element {
  const navigate = useNavigate();
  const { id } = useEnvironment();
  return (
    <Show when={hasSeveral()}>
      <Picker
        label="Environment"
        icon={Server}
        options={environments().map((environment) => ({
          id: environment.id,
          label: environment.name(),
          description: describe(environment),
        }))}
        value={id}
        onChange={(chosen) => navigate(`${props.path}?env=${chosen}`)}
      />
    </Show>
  );
}

function describe({ tunnel, url, state }: Environment): string {
  return state() === "online" ? (tunnel?.()?.destination ?? new URL(url).host) : CONNECTION[state()].label;
}
