import { type JSX, Match, Show, Switch } from "solid-js";
import type { Environment } from "../../client/environment.ts";
import { environments } from "../../client/environments.ts";
import { isBehind, versionMismatch } from "../../client/versions.ts";
import { Button } from "../../ui/button.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";

export const openPairing = (props: { link?: string; address?: string }): void =>
  openDialog(() => import("./add-environment-dialog.tsx"), props, environments()[0]);

const openSshStep = (name: string, step: "connect" | "upgrade"): void =>
  openDialog(() => import("./ssh-step-dialog.tsx"), { name, step }, environments()[0]);

/** What is wrong with an added environment's connection, and the button that mends it. */
export default function ConnectionNotice({ environment }: { environment: Environment }): JSX.Element {
  const { name, state, tunnel, url } = environment;
  const isDown = (): boolean => ["offline", "stopped", "blocked"].includes(tunnel?.()?.state ?? "");
  const sshName = (): string => tunnel?.()?.name ?? "";
  return (
    <Switch>
      <Match when={state() === "signed-out"}>
        <p>Access to {name()} was revoked or has expired.</p>
        <Button size="sm" onClick={() => openPairing({ address: url })}>
          Pair again
        </Button>
      </Match>
      <Match when={isDown()}>
        <p class="wrap-anywhere">
          {tunnel?.()?.detail} {tunnel?.()?.state === "offline" && "Trestle keeps trying."}
        </p>
        <Button size="sm" onClick={() => openSshStep(sshName(), "connect")}>
          Connect
        </Button>
      </Match>
      <Match when={/ing$/.test(tunnel?.()?.state ?? "")}>
        <p>{tunnel?.()?.detail ?? "Connecting"}…</p>
      </Match>
      <Match when={versionMismatch(environment)}>
        <p>{versionMismatch(environment)}</p>
        <Show when={tunnel && isBehind(environment)}>
          <Button size="sm" onClick={() => openSshStep(sshName(), "upgrade")}>
            Upgrade
          </Button>
        </Show>
      </Match>
    </Switch>
  );
}
