import type { BackendContext } from "../model/backend.ts";
import type { Description } from "../model/description.ts";
import type { Checks } from "./checks.ts";
import type { Stage } from "./plugin-under-test.ts";
import type { Step } from "./scenario.ts";

/** What the checks of either format work with. */
export interface Trial extends Stage {
  checks: Checks;
  context: BackendContext;
  description: Description;
  steps: Step[];
  providerTurn: string | null;
}
