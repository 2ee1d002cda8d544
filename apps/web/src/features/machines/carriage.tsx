import type { Carriage } from "@trestle/protocol/transfers";
import { createSignal, type JSX, onCleanup, Show } from "solid-js";
import type { Environment } from "../../client/environment.ts";

export interface Transfer {
  run<Result>(
    from: Environment,
    to: Environment,
    work: (carriage: Carriage) => Promise<Result>,
  ): Promise<Result>;
  Progress(): JSX.Element;
}

/** This page carries the parcel, so it warns before it is closed meanwhile. Leaving the dialog gives the transfer up. */
export function createTransfer(): Transfer {
  const [step, setStep] = createSignal<string>();
  const lifetime = new AbortController();
  const { signal } = lifetime;
  onCleanup(() => lifetime.abort(new Error("It was cancelled, and nothing was moved or cloned.")));
  const warn = (event: Event): void => event.preventDefault();
  return {
    run(from, to, work) {
      addEventListener("beforeunload", warn);
      return work({
        from: { name: from.name(), transfers: from.api.transfers },
        to: { name: to.name(), transfers: to.api.transfers },
        onStep: setStep,
        signal,
        carry: async (path) =>
          to.fetch(path, { method: "PUT", signal, body: await (await from.fetch(path, { signal })).blob() }),
      }).finally(() => [setStep(), removeEventListener("beforeunload", warn)]);
    },
    Progress: () => (
      <Show when={step()}>
        <p role="status" class="text-muted-foreground">
          {step()}…
        </p>
      </Show>
    ),
  };
}

export const usualClonePath = (path: string | undefined): string => `~/${path?.split("/").at(-1)}`;
