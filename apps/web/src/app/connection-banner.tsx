import { A } from "@solidjs/router";
import { type JSX, Match, type ParentProps, Switch } from "solid-js";
import { useEnvironment } from "../client/context.ts";
import { hasSeveral } from "../client/environments.ts";
import { versionMismatch } from "../client/versions.ts";
import { Spinner } from "../ui/states.tsx";

export function ConnectionBanner(): JSX.Element {
  const environment = useEnvironment();
  const { name, state } = environment;
  return (
    <Switch>
      <Match when={state() === "offline"}>
        <Banner>
          <Spinner />
          <p>
            <span class="font-medium">Offline. Reconnecting…</span> If Trestle has stopped
            {hasSeveral() && ` on ${name()}`}, start it again.
          </p>
        </Banner>
      </Match>
      <Match when={state() === "signed-out"}>
        <Banner>
          <p>
            Access to {name()} was revoked or has expired.{" "}
            <A href="/settings/environments" class="underline underline-offset-2">
              Pair it again
            </A>
          </p>
        </Banner>
      </Match>
      <Match when={versionMismatch(environment)}>{(text) => <Banner>{text()}</Banner>}</Match>
    </Switch>
  );
}

function Banner(props: ParentProps): JSX.Element {
  return (
    <div
      role="status"
      class="flex flex-none items-center justify-center gap-2 border-b bg-warning-surface px-3 py-1.5 text-warning-foreground"
    >
      {props.children}
    </div>
  );
}
