import type { Leaving, Successor } from "@trestle/protocol/environment";

type Step = (leaving: Leaving) => unknown;

/** Releases what start-up acquired, newest first. A step that fails does not hold up the rest. */
export class Shutdown {
  readonly finished: Promise<Leaving>;
  successor: Successor;
  private readonly steps: Step[] = [];
  private begin: (leaving: Leaving) => void = () => {};

  constructor() {
    this.finished = new Promise<Leaving>((resolve) => {
      this.begin = resolve;
    }).then((leaving) => this.release(leaving));
  }

  add(step: Step): void {
    this.steps.push(step);
  }

  async run(leaving: Leaving = "stop", successor?: Successor): Promise<void> {
    if (successor !== undefined) this.successor = successor;
    this.begin(leaving);
    await this.finished;
  }

  private async release(leaving: Leaving): Promise<Leaving> {
    for (const step of this.steps.toReversed()) {
      try {
        await step(leaving);
      } catch (error) {
        console.error("Trestle could not shut down cleanly:", error);
      }
    }
    return leaving;
  }
}
