import { messageOf } from "@trestle/protocol/refusal";
import type { Unclaimed } from "@trestle/protocol/review";
import { createSignal, type JSX, Show } from "solid-js";
import { Choice } from "../../ui/choice.tsx";

const ASKS = /^(These changes may be .*?)\. Nothing was rewound\./s;

/** In a shared folder, the bridge refuses until it is told what to do with changes that may be somebody else's. */
export function createUnclaimedChoice(): {
  run(step: (unclaimed: Unclaimed) => Promise<void>): Promise<void>;
  view: JSX.Element;
} {
  const [isAsked, setAsked] = createSignal(false);
  const [everything, setEverything] = createSignal(false);
  return {
    run: (step) =>
      step(isAsked() ? (everything() ? "undo" : "keep") : "refuse").catch((error: unknown) => {
        const question = ASKS.exec(messageOf(error))?.[1];
        if (!question) throw error;
        setAsked(true);
        throw new Error(`${question}. They stay as they are, unless you tick the box.`);
      }),
    view: (
      <Show when={isAsked()}>
        <Choice label="Take those back too" checked={everything()} onChange={setEverything} />
      </Show>
    ),
  };
}
