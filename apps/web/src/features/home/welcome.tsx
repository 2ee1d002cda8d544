import { A } from "@solidjs/router";
import { SHELL_PROVIDER } from "@trestle/protocol/shell-provider";
import Check from "lucide-solid/icons/check";
import FolderPlus from "lucide-solid/icons/folder-plus";
import { type JSX, type ParentProps, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Button } from "../../ui/button.tsx";
import { openAddProject } from "../projects/project-actions.ts";

/** The way from an empty home to a first thread. */
export default function Welcome(): JSX.Element {
  const environment = useEnvironment();
  const { providers } = environment;
  const found = (): string[] =>
    (providers() ?? [])
      .filter(({ key, available }) => available && key !== SHELL_PROVIDER)
      .map(({ label }) => label);
  const agentAdvice = (): string => {
    if (!providers()) return "Looking for agents on this machine…";
    if (found().length > 0) return `Found ${new Intl.ListFormat("en").format(found())}.`;
    return "None was found. Trestle runs Claude, Codex, Gemini, opencode and any other ACP or command-line agent. To look around without one, start Trestle with --demo.";
  };
  return (
    <section>
      <h2 class="font-semibold text-xl">Welcome to Trestle</h2>
      <p class="mt-1 mb-6 text-base text-muted-foreground">
        Run coding agents side by side, each in a worktree of its own.
      </p>
      <ol class="divide-y rounded-xl border">
        <Step
          number={1}
          done={found().length > 0}
          title="Have an agent installed"
          description={agentAdvice()}
        >
          <A href="/settings/providers" class="button" data-variant="outline">
            {found().length > 0 ? "See agents" : "Install an agent"}
          </A>
        </Step>
        <Step
          number={2}
          title="Add a project"
          description="A folder on this machine, usually a git repository."
        >
          <Button variant="default" onClick={() => openAddProject(environment)}>
            <FolderPlus />
            Add a project
          </Button>
        </Step>
        <Step
          number={3}
          title="Start a thread"
          description="Say what you want. The agent asks before it edits or runs anything."
        />
      </ol>
    </section>
  );
}

function Step(
  props: ParentProps<{ number: number; title: string; description: string; done?: boolean }>,
): JSX.Element {
  return (
    <li class="flex gap-3 p-4">
      <span
        class={`grid size-5 flex-none place-items-center rounded-full text-xs ${props.done ? "bg-success/15 text-success-foreground" : "border text-muted-foreground"}`}
      >
        <Show when={props.done} fallback={props.number}>
          <Check class="size-3" />
        </Show>
      </span>
      <div class="flex flex-1 flex-wrap items-center gap-x-4 gap-y-2">
        <div class="min-w-48 flex-1">
          <h3 class="font-medium">{props.title}</h3>
          <p class="text-muted-foreground">{props.description}</p>
        </div>
        {props.children}
      </div>
    </li>
  );
}
