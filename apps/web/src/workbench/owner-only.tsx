import Eye from "lucide-solid/icons/eye";
import { type JSX, type ParentProps, Show } from "solid-js";
import { useEnvironment } from "../client/context.ts";
import { EmptyState } from "../ui/states.tsx";

export function OwnerOnly(props: ParentProps<{ what: string }>): JSX.Element {
  return (
    <Show
      when={useEnvironment().isOwner}
      fallback={
        <EmptyState
          icon={Eye}
          title="You are watching as a guest"
          description={`${props.what} can be seen only by the owner.`}
        />
      }
    >
      {props.children}
    </Show>
  );
}
