import type { JSX } from "solid-js";
import { Button } from "../../ui/button.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { useThread } from "../../workbench/thread-context.ts";

export default function TakeBack(props: { notice: number }): JSX.Element {
  const threadId = useThread().thread.id;
  return (
    <Button
      size="sm"
      class="self-start text-foreground"
      onClick={() => openDialog(() => import("./take-back-dialog.tsx"), { threadId, notice: props.notice })}
    >
      Take that back…
    </Button>
  );
}
