import Check from "lucide-solid/icons/check";
import PanelRight from "lucide-solid/icons/panel-right";
import Square from "lucide-solid/icons/square";
import X from "lucide-solid/icons/x";
import { useEnvironment } from "../../client/context.ts";
import { threadActions } from "../../features/threads/thread-actions.ts";
import { type Command, registerCommands } from "../../workbench/command-registry.ts";
import { isOpen, setOpen } from "../../workbench/layout.ts";
import { enterPanel, pluginOfPanel, pluginPanelCommand } from "../../workbench/panel-registry.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { panelsFor } from "./panels.ts";

/** The commands for the thread on screen. */
export function registerThreadCommands(): void {
  const environment = useEnvironment();
  const { thread, transcript } = useThread();
  const { conversation } = environment.api;
  const threadId = thread.id;

  registerCommands(() => [
    {
      id: "panel.toggle",
      title: "Toggle right panel",
      icon: PanelRight,
      run: () => setOpen("panel", !isOpen("panel")),
    },
    ...panelsFor(environment.id)
      .filter(({ id }) => pluginOfPanel(id, environment.id))
      .map(
        (panel): Command => ({
          ...pluginPanelCommand(panel),
          icon: PanelRight,
          run: () => enterPanel(panel.id),
        }),
      ),
  ]);
  if (!environment.isOwner) return;

  registerCommands(() => {
    const commands = threadActions(environment, thread).map(
      ({ id, label, icon, run }): Command => ({
        id: `thread.${id}`,
        title: label.replace(/…?$/, " thread$&"),
        consequential: id !== "rename",
        icon,
        run,
      }),
    );
    if (thread.turn && thread.turn.state !== "stopping") {
      const turn = thread.turn.number;
      const run = (): Promise<void> => conversation.interrupt.mutate({ threadId, turn });
      commands.push({
        id: "thread.stop",
        title: "Stop the agent",
        keywords: "interrupt cancel",
        icon: Square,
        run,
      });
    }
    // By id, so that a key answers the request on screen and never one that has replaced it.
    const requestId = transcript.pendingApproval();
    if (requestId === undefined || thread.activity === "busy") return commands;
    const answer = (choice: "approve" | "reject") => () =>
      conversation.answer.mutate({ threadId, requestId, choice });
    return [
      {
        id: "approval.approve",
        title: "Approve the request",
        icon: Check,
        consequential: true,
        run: answer("approve"),
      },
      {
        id: "approval.reject",
        title: "Reject the request",
        icon: X,
        consequential: true,
        run: answer("reject"),
      },
      ...commands,
    ];
  });
}
