import { type JSX, Match, type ParentProps, Switch } from "solid-js";
import { useEnvironment } from "../client/context.ts";
import { hasSeveral } from "../client/environments.ts";
import { isIncompatible, versionMismatch } from "../client/versions.ts";
import { lazyPart } from "../ui/lazy-part.tsx";
import { Spinner } from "../ui/states.tsx";

const ConnectionNotice = lazyPart(() => import("../features/environments/connection-notice.tsx"));

/** The main environment's part is here, since nothing can be loaded once that is offline. */
export function ConnectionBanner(): JSX.Element {
  const environment = useEnvironment();
  const { isMain, name, state, tunnel } = environment;
  const isPlainlyOffline = (): boolean =>
    state() === "offline" &&
    !isIncompatible(environment) &&
    (tunnel?.()?.state ?? "connected") === "connected";
  return (
    <Switch>
      <Match when={isPlainlyOffline()}>
        <Banner>
          <Spinner />
          <p>
            <span class="font-medium">Offline. Reconnecting…</span>
            {!tunnel && ` If Trestle has stopped${hasSeveral() ? ` on ${name()}` : ""}, start it again.`}
          </p>
        </Banner>
      </Match>
      <Match when={!isMain && (environment.isAway() || versionMismatch(environment))}>
        <Banner>
          <ConnectionNotice environment={environment} />
        </Banner>
      </Match>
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
