import type { DescribedFolder } from "../formats/formats.ts";
import type { BackendContext } from "../model/backend.ts";
import type { Checks } from "./checks.ts";
import type { PluginUnderTest } from "./plugin-under-test.ts";
import type { Step } from "./scenario.ts";

/** What the checks of either format work with. */
export interface CheckContext extends PluginUnderTest {
  checks: Checks;
  context: BackendContext;
  description: DescribedFolder;
  steps: Step[];
  providerTurn: string | null;
}
