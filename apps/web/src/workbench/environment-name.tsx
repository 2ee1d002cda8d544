import Server from "lucide-solid/icons/server";
import { type JSX, Show } from "solid-js";
import { useEnvironment } from "../client/context.ts";
import { hasSeveral } from "../client/environments.ts";

/** Says which environment something is in, when there are several. */
export function EnvironmentName(props: { class?: string }): JSX.Element {
  const { name } = useEnvironment();
  return (
    <Show when={hasSeveral()}>
      <span
        class={`flex min-w-0 items-center gap-1 font-normal text-muted-foreground text-xs ${props.class ?? "max-w-[35%] flex-none"}`}
      >
        <Server class="size-3" />
        <span class="truncate">{name()}</span>
      </span>
    </Show>
  );
}
