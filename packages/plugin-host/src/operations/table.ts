import { settingsOperations } from "./settings.ts";
import { taskOperations } from "./tasks.ts";
import { controlOperations } from "./thread-control.ts";
import { threadOperations } from "./threads.ts";

/** All that a plugin can ask of Trestle. */
export const operations = {
  ...settingsOperations,
  ...threadOperations,
  ...controlOperations,
  ...taskOperations,
};
