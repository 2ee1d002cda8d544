import type { PluginSandbox, Refused } from "@trestle/protocol/sandbox";
import type { DescribedFolder } from "../formats/formats.ts";
import { type BackendCommand, type BackendSandbox, type Enclosure, grantsOf } from "../model/sandbox.ts";
import type { PluginRecord } from "../model/workbench.ts";
import type { BundledPlugin } from "./packages/bundled.ts";

const KEPT_REFUSALS = 20;

/** How one plugin's backend is confined, and what it has been refused. */
export class Confinement {
  /** Why the machine could make no sandbox, when that was last tried. */
  problem: string | null = null;
  private refused: Refused[] = [];

  constructor(private readonly sandbox: BackendSandbox | undefined) {}

  /** The machine may have got what it lacked. */
  async lookAgain(): Promise<void> {
    this.problem = (await this.sandbox?.problem()) ?? null;
  }

  /** Says whether it is news. */
  note(refused: Refused): boolean {
    if (this.refused.some(({ kind, target }) => kind === refused.kind && target === refused.target))
      return false;
    this.refused = [...this.refused, refused].slice(-KEPT_REFUSALS);
    return true;
  }

  forgetRefusals(): void {
    this.refused = [];
  }

  rowOf(
    { confinement }: PluginRecord,
    description: DescribedFolder | null,
    bundled?: BundledPlugin,
  ): PluginSandbox | null {
    if (!(description ? description.startBackend : bundled?.needs)) return null;
    const declared = (description ?? bundled)?.needs ?? null;
    const { problem, refused } = this;
    return {
      problem,
      refused,
      declared,
      grants: grantsOf(confinement, declared),
      isChosen: confinement !== null,
    };
  }

  /** Where there is no sandbox, only a plugin that the user has confined is held back. */
  async enclose(command: BackendCommand, enclosure: Enclosure, isChosen: boolean): Promise<BackendCommand> {
    if (this.problem === null) return this.sandbox?.enclose(command, enclosure) ?? command;
    if (isChosen && enclosure.grants)
      throw new Error(`You have confined it, so it does not start without a sandbox. ${this.problem}`);
    return command;
  }
}
