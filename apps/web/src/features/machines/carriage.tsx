import type { Carriage } from "@trestle/protocol/transfers";
import { createSignal, type JSX, Show } from "solid-js";
import type { Environment } from "../../client/environment.ts";

export interface Transfer {
  run<Result>(
    from: Environment,
    to: Environment,
    work: (carriage: Carriage) => Promise<Result>,
  ): Promise<Result>;
  Progress(): JSX.Element;
}

/** This page carries the parcel, so it warns before it is closed meanwhile. */
export function createTransfer(): Transfer {
  const [step, setStep] = createSignal<string>();
  const warn = (event: Event): void => event.preventDefault();
  return {
    run(from, to, work) {
      addEventListener("beforeunload", warn);
      return work({
        from: { name: from.name(), transfers: from.api.transfers },
        to: { name: to.name(), transfers: to.api.transfers },
        onStep: setStep,
        carry: async (path) => to.fetch(path, { method: "PUT", body: await (await from.fetch(path)).blob() }),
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
