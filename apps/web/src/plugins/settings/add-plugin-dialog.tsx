import type { Plugin } from "@trestle/protocol/plugin";
import FolderUp from "lucide-solid/icons/folder-up";
import TriangleAlert from "lucide-solid/icons/triangle-exclamation-point";
import { createSignal, type JSX, onCleanup, Show } from "solid-js";
import { useEnvironment } from "../../environments/context.ts";
import { Button } from "../../ui/button.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { count, fileSize } from "../../ui/format.ts";
import { TextField } from "../../ui/text-field.tsx";
import { attempt, toast } from "../../ui/toasts.tsx";
import { Toggle } from "../../ui/toggle.tsx";
import { chosenFolder, type LocalFolder } from "./local-folder.ts";
import { uploadPlugin } from "./upload.ts";

const sizeOf = ({ files }: LocalFolder): number => files.reduce((total, { file }) => total + file.size, 0);

export default function AddPluginDialog(props: { folder: LocalFolder | undefined }): JSX.Element {
  const environment = useEnvironment();
  const { api, plugins, status } = environment;
  const [folder, setFolder] = createSignal(props.folder);
  const [path, setPath] = createSignal("");
  const [linking, setLinking] = createSignal(false);
  const [sent, setSent] = createSignal<number>();
  const closed = new AbortController();
  onCleanup(() => closed.abort());
  let chooser: HTMLInputElement | undefined;

  const choose = (input: HTMLInputElement): void => {
    void attempt("Could not read the folder", () => input.files && setFolder(chosenFolder(input.files)));
    // Or the same folder could not be chosen again once it has been corrected.
    input.value = "";
  };
  const upload = (local: LocalFolder): Promise<Plugin> => {
    setSent(0);
    const onSent = (bytes: number): unknown =>
      setSent((total) => (total === undefined ? total : total + bytes));
    return uploadPlugin(environment, local, closed.signal, onSent).finally(() => setSent());
  };
  const add = async (): Promise<void> => {
    const known = plugins.rows().map(({ id }) => id);
    const local = folder();
    const byPath = linking() ? api.plugins.link : api.plugins.install;
    const { id, name, version } = await (local ? upload(local) : byPath.mutate({ path: path().trim() }));
    toast(
      known.includes(id)
        ? { tone: "success", title: `Updated ${name} to ${version}` }
        : { tone: "success", title: `Added ${name}`, description: "It stays off until you turn it on." },
    );
  };

  return (
    <FormDialog
      title="Add a plugin"
      class="max-w-lg"
      submitLabel={!folder() && linking() ? "Link" : "Install"}
      disabled={!folder() && path().trim() === ""}
      focusSubmit={props.folder !== undefined}
      onSubmit={add}
    >
      <div class="flex items-center gap-3 rounded-lg border border-input border-dashed p-3">
        <FolderUp class="size-5 text-muted-foreground" />
        <div class="min-w-0 flex-1">
          <p class="truncate font-medium">{folder()?.name ?? "Drop a folder here"}</p>
          <Show
            when={folder()}
            fallback={<p class="text-muted-foreground text-xs">Its files are uploaded.</p>}
          >
            {(local) => (
              <p class="text-muted-foreground text-xs">
                {count(local().files.length, "file")}, {fileSize(sizeOf(local()))}
                <Show when={sent() !== undefined}>
                  <progress
                    aria-label="Upload"
                    class="mt-1 block h-1 w-full overflow-hidden rounded-full bg-input [&::-moz-progress-bar]:bg-primary [&::-webkit-progress-bar]:bg-input [&::-webkit-progress-value]:bg-primary"
                    max={sizeOf(local())}
                    value={sent() ?? 0}
                  />
                </Show>
              </p>
            )}
          </Show>
        </div>
        <Button disabled={sent() !== undefined} onClick={() => chooser?.click()}>
          Choose folder
        </Button>
        <input
          ref={(input) => {
            chooser = input;
            input.webkitdirectory = true;
          }}
          type="file"
          hidden
          onChange={(event) => choose(event.currentTarget)}
        />
      </div>
      <Show when={!folder()}>
        <TextField
          label={`Or a path on ${status()?.name ?? "the machine that runs Trestle"}`}
          autofocus
          class="font-mono"
          placeholder="~/plugins/my-plugin"
          spellcheck={false}
          value={path()}
          onChange={setPath}
        />
        <div class="flex items-center gap-3">
          <label for="link-plugin" class="flex-1">
            Link the folder instead of copying it
            <span class="block text-muted-foreground text-xs">
              For writing a plugin: it runs in place, and reloads when you save.
            </span>
          </label>
          <Toggle id="link-plugin" checked={linking()} onChange={setLinking} />
        </div>
      </Show>
      <p class="flex gap-2 rounded-lg bg-warning/10 px-3 py-2 text-warning-foreground">
        <TriangleAlert class="mt-0.75" />A plugin's code runs with your rights: it can read your files, run
        programs and use the network. Add only what you trust. A new plugin starts off; an update to one that
        is on runs at once.
      </p>
    </FormDialog>
  );
}
