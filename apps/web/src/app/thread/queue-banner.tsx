import { A } from "@solidjs/router";
import X from "lucide-solid/icons/x";
import type { JSX } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { explain, LandingBadge, WayOn } from "../../features/queue/entry.tsx";
import { takeOut } from "../../features/queue/queue-actions.ts";
import { IconButton } from "../../ui/button.tsx";
import { useThread } from "../../workbench/thread-context.ts";
import { showQueuedChanges } from "../queue/look.ts";

export default function QueueBanner(): JSX.Element {
  const environment = useEnvironment();
  const { thread } = useThread();
  return (
    <section
      aria-label="Landing queue"
      class="above-toasts flex flex-none flex-wrap items-center gap-2 border-b bg-muted py-1.5 pr-2 pl-3"
    >
      <A href="/queue" class="font-medium hover:underline">
        Landing queue
      </A>
      <LandingBadge thread={thread} />
      <p class="wrap-anywhere line-clamp-3 min-w-40 flex-1 text-muted-foreground text-xs">
        {explain(thread)}
      </p>
      <WayOn thread={thread} onLook={() => showQueuedChanges(environment, thread)} />
      <IconButton
        icon={X}
        size="icon-sm"
        consequential
        label="Take out of the queue"
        onClick={() => takeOut(environment, thread)}
      />
    </section>
  );
}
