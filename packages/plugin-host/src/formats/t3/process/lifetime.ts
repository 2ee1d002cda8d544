import { PluginApiError } from "../api-error.ts";

/** Where a server half is between its start and its end, and the cleanups that it has asked for. */
export class Lifetime {
  private phase: "active" | "cleaning" | "over" = "active";
  private readonly cleanups: (() => unknown)[] = [];

  constructor(private readonly onError: (error: unknown) => void) {}

  get isEnding(): boolean {
    return this.phase !== "active";
  }

  /** For registering and publishing, which end as soon as deactivation begins. */
  requireActive(): void {
    if (this.isEnding) throw deactivated();
  }

  /** For what cleanups may still use. A failure that the plugin does not wait for is no unhandled rejection. */
  whileUsable<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.phase === "over" ? Promise.reject(deactivated()) : work();
    result.catch(() => {});
    return result;
  }

  addCleanup(cleanup: () => unknown): void {
    if (this.isEnding) void this.attempt(cleanup);
    else this.cleanups.push(cleanup);
  }

  /** `first` runs once registering has stopped, ahead of the cleanups. */
  async end(first: () => void): Promise<void> {
    this.phase = "cleaning";
    first();
    for (const cleanup of this.cleanups.toReversed()) await this.attempt(cleanup);
    this.phase = "over";
  }

  private async attempt(cleanup: () => unknown): Promise<void> {
    try {
      await cleanup();
    } catch (error) {
      this.onError(error);
    }
  }
}

function deactivated(): PluginApiError {
  return new PluginApiError("PluginDeactivated", "The plugin has been deactivated.");
}
