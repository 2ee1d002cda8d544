import type { JSX } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { createUnclaimedChoice } from "./unclaimed.tsx";

export default function TakeBackDialog(props: { threadId: string; notice: number }): JSX.Element {
  const { api } = useEnvironment();
  const { threadId, notice } = props;
  const unclaimed = createUnclaimedChoice();
  return (
    <FormDialog
      title="Take the rewind back?"
      submitLabel="Take it back"
      focusSubmit
      onSubmit={() =>
        unclaimed.run((choice) => api.history.redo.mutate({ threadId, notice, unclaimed: choice }))
      }
    >
      <p class="text-muted-foreground">
        The turns that were set aside return, with their files. Any turn since is set aside in their place.
      </p>
      {unclaimed.view}
    </FormDialog>
  );
}
