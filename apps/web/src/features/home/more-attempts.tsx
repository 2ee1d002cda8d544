import Bot from "lucide-solid/icons/bot";
import X from "lucide-solid/icons/x";
import { Index, type JSX } from "solid-js";
import { IconButton } from "../../ui/button.tsx";
import { Picker, type PickerOption } from "../../ui/picker.tsx";
import { ModelChoice } from "../../workbench/model-choice.tsx";
import type { NewThreadChoices, Rival } from "./new-thread-choices.ts";

/** The agents that get the prompt besides the first. */
export default function MoreAttempts(props: {
  choices: NewThreadChoices;
  agents: PickerOption<string>[];
}): JSX.Element {
  const { rivals, setRivals } = props.choices;
  return (
    <ul aria-label="More attempts" class="px-1">
      <Index each={rivals()}>
        {(rival, index) => {
          const set = (next: Rival): void => setRivals(rivals().with(index, next));
          return (
            <li class="flex items-center gap-0.5">
              <span class="flex-none px-2 text-muted-foreground">Attempt {index + 2}</span>
              <Picker
                label={`Agent of attempt ${index + 2}`}
                icon={Bot}
                options={props.agents}
                value={rival().provider}
                onChange={(provider) => set({ provider })}
              />
              <ModelChoice
                provider={rival().provider}
                value={rival().model}
                onChange={(model) => set({ ...rival(), model })}
              />
              <IconButton
                icon={X}
                size="icon-sm"
                label={`Remove attempt ${index + 2}`}
                onClick={() => setRivals(rivals().toSpliced(index, 1))}
              />
            </li>
          );
        }}
      </Index>
    </ul>
  );
}
