import type { JSX } from "solid-js";
import type { ConnectionState } from "../client/connection.ts";

export const CONNECTION: Record<ConnectionState, { label: string; color: string }> = {
  connecting: { label: "Connecting", color: "bg-input" },
  online: { label: "Connected", color: "bg-success" },
  offline: { label: "Offline", color: "bg-warning" },
  "signed-out": { label: "Signed out", color: "bg-destructive" },
};

export function ConnectionMark(props: { state: ConnectionState; label?: string }): JSX.Element {
  return (
    <span class="flex items-center gap-1.5 text-xs">
      <span class={`size-1.5 flex-none rounded-full ${CONNECTION[props.state].color}`} />
      {props.label ?? CONNECTION[props.state].label}
    </span>
  );
}
