import type { SavedPrompt } from "@trestle/protocol/conversation";
import Pencil from "lucide-solid/icons/pencil";
import Trash from "lucide-solid/icons/trash";
import { For, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { createQuery, Pending } from "../../client/query.tsx";
import { Button, IconButton } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { attempt, toast } from "../../ui/toasts.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { Row, RowList } from "../../workbench/section-layout.tsx";

export default function PromptsDialog(): JSX.Element {
  const environment = useEnvironment();
  const { prompts } = environment.api;
  const saved = createQuery(() => prompts.list.query());
  const edit = (prompt: Partial<SavedPrompt>): void =>
    openDialog(() => import("./prompt-dialog.tsx"), { text: "", ...prompt }, environment);
  const remove = async (prompt: SavedPrompt): Promise<void> => {
    await prompts.remove.mutate({ name: prompt.name });
    saved.reload();
    const run = (): Promise<unknown> =>
      attempt("Could not undo", () => prompts.save.mutate(prompt)).then(saved.reload);
    toast({ title: `Deleted /${prompt.name}`, action: { label: "Undo", run } });
  };
  return (
    <Dialog title="Saved prompts" class="max-w-lg">
      <div class="flex min-h-0 flex-col gap-3 overflow-y-auto px-4 pt-2 pb-4">
        <Show
          when={saved.value()}
          fallback={<Pending what="the prompts" problem={saved.problem()} onRetry={saved.reload} />}
        >
          {(found) => (
            <Show
              when={found().length > 0}
              fallback={
                <p class="text-muted-foreground">
                  None yet. Those that you save come under / in the composer.
                </p>
              }
            >
              <RowList label="Saved prompts">
                <For each={found()}>
                  {(prompt) => (
                    <Row
                      title={`/${prompt.name}`}
                      subtitle={prompt.text.slice(0, 200)}
                      actions={[
                        <IconButton
                          icon={Pencil}
                          label={`Edit /${prompt.name}`}
                          onClick={() => edit(prompt)}
                        />,
                        <IconButton
                          icon={Trash}
                          consequential
                          label={`Delete /${prompt.name}`}
                          onClick={() => attempt("Could not delete it", () => remove(prompt))}
                        />,
                      ]}
                    />
                  )}
                </For>
              </RowList>
            </Show>
          )}
        </Show>
        <Button autofocus class="self-end" onClick={() => edit({})}>
          New prompt…
        </Button>
      </div>
    </Dialog>
  );
}
