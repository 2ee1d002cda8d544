import { Button, Empty, EmptyDescription, EmptyHeader, EmptyTitle } from "@trestle/plugin-sdk/ui";
import { defineWebPlugin, type WebPluginApi } from "@trestle/plugin-sdk/web";
import { type ReactNode, useEffect, useState } from "react";
import type { Rpc } from "./rpc.ts";

export default defineWebPlugin<Rpc>({
  activate(api) {
    api.rightPanel.register({
      name: "main",
      title: "My plugin",
      component: ({ threadId }) => <Panel key={threadId} api={api} threadId={threadId} />,
    });
  },
});

function Panel({ api, threadId }: { api: WebPluginApi<Rpc>; threadId: string }): ReactNode {
  const [count, setCount] = useState<number>();

  useEffect(() => {
    // Subscribe first and then ask, so that no change falls between the two.
    const unsubscribe = api.rpc.subscribe("counted", (change) => {
      if (change.threadId === threadId) setCount(change.count);
    });
    api.rpc.invoke("count", { threadId }).then(setCount, console.error);
    return unsubscribe;
  }, [api, threadId]);

  const add = (): unknown =>
    api.rpc
      .invoke("add", { threadId })
      .catch((error: Error) =>
        api.toast({ type: "error", title: "Could not add", description: error.message }),
      );

  return (
    <Empty>
      <EmptyHeader>
        <EmptyTitle>Count: {count ?? "…"}</EmptyTitle>
        <EmptyDescription>Edit src/web.tsx and save.</EmptyDescription>
      </EmptyHeader>
      <Button onClick={add}>Add one</Button>
    </Empty>
  );
}
