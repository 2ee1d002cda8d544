import type { BackendContext } from "../backend.ts";
import type { Description } from "../description.ts";
import type { Checks } from "./checks.ts";
import type { Step } from "./scenario.ts";
import type { Stage } from "./stage.ts";

/** What the checks of either format work with. */
export interface Trial extends Stage {
  checks: Checks;
  context: BackendContext;
  description: Description;
  steps: Step[];
  providerTurn: string | null;
}
