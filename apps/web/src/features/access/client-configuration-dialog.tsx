import type { JSX } from "solid-js";
import { Secret, ShownOnce } from "./parts.tsx";

export default function ClientConfigurationDialog(props: { token: string; url: string }): JSX.Element {
  const trestle = { type: "http", url: props.url, headers: { Authorization: `Bearer ${props.token}` } };
  return (
    <ShownOnce title="Give this to the MCP client">
      <p class="text-muted-foreground">It is shown only once, and works until you revoke it.</p>
      <Secret label="Configuration" text={JSON.stringify({ mcpServers: { trestle } }, null, 2)} />
      <Secret label="Token" text={props.token} />
    </ShownOnce>
  );
}
