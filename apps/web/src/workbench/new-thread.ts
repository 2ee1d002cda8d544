import { useNavigate } from "@solidjs/router";
import { findCommand, runCommand } from "./command-registry.ts";
import { closeSheet } from "./layout.ts";

/** Goes to the composer for a new thread, with this project chosen. */
export function useNewThread(): (projectId?: string) => void {
  const navigate = useNavigate();
  return (projectId) => {
    closeSheet();
    navigate(projectId ? `/?project=${projectId}` : "/");
    // A composer that is on the page already does not take the focus by itself.
    setTimeout(() => runCommand(findCommand("composer.focus")));
  };
}
