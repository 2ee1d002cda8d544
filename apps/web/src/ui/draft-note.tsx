import { type JSX, Show } from "solid-js";
import { Button } from "./button.tsx";
import { ScrollBox } from "./scroll-box.tsx";

export interface Draft {
  saved(): unknown;
  isOutdated(): boolean;
  isLeftOver(): boolean;
  discard(): void;
}

interface Props {
  /** What the field is called. */
  label: string;
  draft: Draft;
  /** For a field that is saved by leaving it. A form has a button of its own. */
  onSave?(): void;
}

/** Stands below a field whose text is not saved, or would replace something that the user has not seen. */
export function DraftNote(props: Props): JSX.Element {
  return (
    <Show when={props.draft.isOutdated() || (props.onSave && props.draft.isLeftOver())}>
      <div class="flex flex-none flex-col gap-1.5 rounded-md bg-warning-surface px-2 py-1.5 text-xs">
        <div class="flex flex-wrap items-center justify-end gap-1.5">
          <p role="status" class="min-w-32 flex-1 text-warning-foreground">
            {props.draft.isOutdated()
              ? "This was changed elsewhere during your edit. Saving replaces:"
              : "This edit is not saved."}
          </p>
          <Button
            size="sm"
            aria-label={`Discard edit of ${props.label}`}
            onClick={() => props.draft.discard()}
          >
            Discard edit
          </Button>
          <Show when={props.onSave}>
            <Button size="sm" aria-label={`Save ${props.label}`} onClick={() => props.onSave?.()}>
              Save
            </Button>
          </Show>
        </div>
        <Show when={props.draft.isOutdated()}>
          <ScrollBox class="wrap-anywhere max-h-32 overflow-y-auto whitespace-pre-wrap border-l-2 pl-2">
            {String(props.draft.saved() ?? "") || "(empty)"}
          </ScrollBox>
        </Show>
      </div>
    </Show>
  );
}
