import type { Role } from "@trestle/protocol/access";
import { type JSX, Show } from "solid-js";
import { dateTime } from "../../ui/format.ts";
import { isLocal, isUnencrypted } from "./addresses.ts";
import { Caution, Secret, ShownOnce } from "./parts.tsx";
import { QrCode } from "./qr-code.tsx";

export default function LinkDialog(props: { url: string; role: Role; expiresAt: number }): JSX.Element {
  return (
    <ShownOnce title={props.role === "guest" ? "Your guest's link" : "Open this on the other device"}>
      <QrCode text={props.url} />
      <Secret label="Link" text={props.url} />
      <p class="text-muted-foreground">
        It works once, so do not try it first.{" "}
        {props.role === "guest" ? "The guest's access ends" : "Unused, it expires"}{" "}
        {dateTime(props.expiresAt)}.
      </p>
      <Show when={isLocal(props.url)}>
        <Caution>
          This address works only on this machine, or through a tunnel. For other devices, start Trestle with
          --host or --public-url.
        </Caution>
      </Show>
      <Show when={isUnencrypted(props.url)}>
        <Caution>
          This address uses plain HTTP. Use it only on a network that you trust, such as a VPN.
        </Caution>
      </Show>
    </ShownOnce>
  );
}
