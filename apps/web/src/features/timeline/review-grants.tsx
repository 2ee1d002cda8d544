import type { Grants } from "@trestle/protocol/sandbox";
import type { JSX } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Button } from "../../ui/button.tsx";
import { useThread } from "../../workbench/thread-context.ts";
import { openGrants } from "../projects/project-actions.ts";

export default function ReviewGrants(props: { wanted?: Partial<Grants> }): JSX.Element {
  const environment = useEnvironment();
  const { thread } = useThread();
  const open = (): void => {
    const project = environment.projects.find(thread.projectId);
    if (project) openGrants(environment, project, props.wanted);
  };
  return (
    <Button size="sm" class="self-start" onClick={open}>
      Sandbox settings…
    </Button>
  );
}
