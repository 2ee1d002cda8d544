type Step = () => unknown;

/** Releases what start-up acquired, newest first. A step that fails does not hold up the rest. */
export class Shutdown {
  readonly finished: Promise<void>;
  private readonly steps: Step[] = [];
  private begin: () => void = () => {};

  constructor() {
    this.finished = new Promise<void>((resolve) => {
      this.begin = resolve;
    }).then(() => this.release());
  }

  add(step: Step): void {
    this.steps.push(step);
  }

  run(): Promise<void> {
    this.begin();
    return this.finished;
  }

  private async release(): Promise<void> {
    for (const step of this.steps.toReversed()) {
      try {
        await step();
      } catch (error) {
        console.error("Trestle could not shut down cleanly:", error);
      }
    }
  }
}
