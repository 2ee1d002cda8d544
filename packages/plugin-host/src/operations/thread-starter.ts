import type { PluginState } from "@trestle/protocol/plugin";
import { splitProviderKey } from "@trestle/protocol/plugin-agent";
import { messageOf } from "@trestle/protocol/refusal";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { Description } from "../model/description.ts";
import type { ProviderChoice, RequestedStart, TaskCreation } from "../model/threads-and-tasks.ts";
import type { Workbench } from "../model/workbench.ts";
import { OperationError } from "./errors.ts";

interface KnownPlugin {
  record: { id: string; name: string };
  description: Description | null;
  supervisor: { state: PluginState; settled(): Promise<void> };
}

/** Starts the threads that plugins ask for with their tasks. A request is stored until it has an outcome. */
export class ThreadStarter {
  private readonly perTask = new KeyedQueue();
  private closed = false;

  constructor(
    private readonly workbench: Workbench,
    private readonly findPlugin: (id: string) => KnownPlugin | undefined,
  ) {}

  requireProvider(key: string, providers: ProviderChoice[]): void {
    if (providers.some((provider) => provider.key === key)) return;
    const owner = this.ownerOf(key);
    // Just after launch its manifest has not been read, and it may well declare this one.
    const declared = owner?.description?.providers?.map(({ id }) => `${owner.record.id}:${id}`);
    if (owner && owner.supervisor.state !== "running" && (!owner.description || declared?.includes(key)))
      throw new OperationError("notYet", `${owner.record.name}, which provides "${key}", is not running.`);
    throw new OperationError("invalid", `There is no provider "${key}".`);
  }

  /** Goes on with what the last run left pending. */
  resume(): void {
    for (const creation of this.workbench.creations.pending()) this.begin(creation);
  }

  begin(creation: TaskCreation): void {
    this.perTask.run(creation.task.key, () => this.settle(creation)).catch(this.workbench.reportError);
  }

  /** Whatever has not begun stays pending for the next run. */
  close(): Promise<void> {
    this.closed = true;
    return this.perTask.drained();
  }

  private async settle(creation: TaskCreation): Promise<void> {
    const { workbench } = this;
    const { pluginId, task, start } = creation;
    if (!start) return;
    await this.ownerOf(start.provider ?? "")?.supervisor.settled();
    if (this.closed) return;
    const tell = (level: "warning" | "error", problem: string): void => {
      const name = this.findPlugin(pluginId)?.record.name ?? pluginId;
      workbench.tellOwner(pluginId, {
        kind: "message",
        level,
        text: `${name} created ${task.key}, but ${problem}`,
      });
    };
    try {
      // The last run may have died between making the thread and noting that it had.
      const warning = workbench.hasThread(task.key) ? null : await this.launch(task.key, start);
      workbench.creations.update({ ...creation, start: { ...start, state: "started" } });
      if (warning) tell("warning", warning);
    } catch (error) {
      workbench.creations.update({
        ...creation,
        start: { ...start, state: "failed", error: messageOf(error) },
      });
      tell("error", `its thread could not start: ${messageOf(error)}`);
    }
  }

  /** Resolves with a warning, if the thread is not quite what was asked for. */
  private async launch(
    key: string,
    { provider, worktree, autoApprove, sandboxed }: RequestedStart,
  ): Promise<string | null> {
    const { workbench } = this;
    const chosen = (await workbench.providers()).find((choice) =>
      provider === null ? choice.isDefault : choice.key === provider,
    );
    const unconfined = autoApprove && chosen?.autoApprove ? "full-access" : "approval-required";
    const mode = sandboxed ? "sandboxed" : unconfined;
    const thread = await workbench.startTask({ key, provider: provider ?? chosen?.key, worktree, mode });
    return worktree && !thread.worktree
      ? "its thread has no worktree, and runs in the project's folder."
      : null;
  }

  private ownerOf(providerKey: string): KnownPlugin | undefined {
    return this.findPlugin(splitProviderKey(providerKey)?.pluginId ?? "");
  }
}
