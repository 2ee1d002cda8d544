import { messageOf } from "@trestle/protocol/refusal";
import CircleAlert from "lucide-solid/icons/circle-exclamation-point";
import WifiOff from "lucide-solid/icons/wifi-off";
import {
  type Accessor,
  createEffect,
  createMemo,
  createSignal,
  type JSX,
  Match,
  onCleanup,
  Switch,
} from "solid-js";
import { Button } from "../ui/button.tsx";
import { EmptyState, Loading } from "../ui/states.tsx";
import { useEnvironment } from "./context.ts";

export interface Query<Value> {
  /** The last answer. It stays while the next is on its way. */
  value: Accessor<Value | undefined>;
  problem: Accessor<string | undefined>;
  loading: Accessor<boolean>;
  reload(): void;
}

/** Asks now, again when what `ask` reads changes, and again after a lost connection. A late answer is dropped. */
export function createQuery<Value>(ask: () => Promise<Value>, { state } = useEnvironment()): Query<Value> {
  const [result, setResult] = createSignal<{ value?: Value; problem?: string }>({});
  const [loading, setLoading] = createSignal(true);
  const [asked, reload] = createSignal(undefined, { equals: false });
  const online = createMemo(() => state() === "online");
  createEffect(() => {
    asked();
    if (!online()) return;
    let current = true;
    onCleanup(() => {
      current = false;
    });
    setLoading(true);
    ask()
      .then(
        (value) => current && setResult({ value }),
        (error: unknown) => current && setResult({ problem: messageOf(error) }),
      )
      .finally(() => current && setLoading(false));
  });
  return { value: () => result().value, problem: () => result().problem, loading, reload: () => reload() };
}

/** Stands in for what has not arrived. `what` reads after "Loading". */
export function Pending(props: { what: string; problem: string | undefined; onRetry?(): void }): JSX.Element {
  const { isAway } = useEnvironment();
  return (
    <Switch fallback={<Loading label={`Loading ${props.what}…`} />}>
      <Match when={isAway()}>
        <EmptyState
          icon={WifiOff}
          title="Waiting for Trestle"
          description="This loads when the connection is back."
        />
      </Match>
      <Match when={props.problem}>
        <EmptyState icon={CircleAlert} title={`Could not show ${props.what}`} description={props.problem}>
          {props.onRetry && <Button onClick={props.onRetry}>Try again</Button>}
        </EmptyState>
      </Match>
    </Switch>
  );
}
