import { useNavigate } from "@solidjs/router";
import { findCommand, runCommand } from "./command-registry.ts";
import { closeSheet } from "./layout.ts";

/** Goes to the composer for a new thread, with this project and base chosen. */
export function useNewThread(): (projectId?: string, base?: string) => void {
  const navigate = useNavigate();
  return (projectId, base) => {
    closeSheet();
    navigate(projectId ? `/?${new URLSearchParams({ project: projectId, ...(base && { base }) })}` : "/");
    // A composer that is on the page already does not take the focus by itself.
    setTimeout(() => runCommand(findCommand("composer.focus")));
  };
}
