import type { PlanStep } from "@trestle/protocol/transcript";
import Circle from "lucide-solid/icons/circle";
import CircleCheck from "lucide-solid/icons/circle-check";
import CircleDot from "lucide-solid/icons/circle-dot";
import { Index, type JSX } from "solid-js";
import { Dynamic } from "solid-js/web";
import type { Icon } from "../../ui/button.tsx";

const STEP_LOOKS: Record<PlanStep["status"], { icon: Icon; color: string; label: string }> = {
  pending: { icon: Circle, color: "text-input", label: "To do" },
  in_progress: { icon: CircleDot, color: "text-info", label: "In progress" },
  completed: { icon: CircleCheck, color: "text-success", label: "Done" },
};

export default function Todos(props: { steps: PlanStep[] }): JSX.Element {
  const done = (): number => props.steps.filter((step) => step.status === "completed").length;
  return (
    <section aria-label="To do" class="my-2 rounded-lg border px-3 py-2">
      <h3 class="mb-1 flex justify-between font-medium">
        To do
        <span class="font-normal text-muted-foreground text-xs leading-5">
          {done()} of {props.steps.length}
        </span>
      </h3>
      <ol>
        <Index each={props.steps}>
          {(step) => (
            <li
              class="wrap-anywhere flex gap-2 py-0.5"
              classList={{ "text-muted-foreground": step().status === "completed" }}
            >
              <Dynamic
                component={STEP_LOOKS[step().status].icon}
                class={`mt-0.75 ${STEP_LOOKS[step().status].color}`}
              />
              <span class="sr-only">{STEP_LOOKS[step().status].label}:</span>
              {step().text}
            </li>
          )}
        </Index>
      </ol>
    </section>
  );
}
