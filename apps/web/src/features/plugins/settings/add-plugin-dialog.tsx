import { isArchiveName, isGitUrl, type Plugin } from "@trestle/protocol/plugin";
import FolderUp from "lucide-solid/icons/folder-up";
import TriangleAlert from "lucide-solid/icons/triangle-exclamation-point";
import { createSignal, type JSX, onCleanup, Show } from "solid-js";
import { useEnvironment } from "../../../client/context.ts";
import { Button } from "../../../ui/button.tsx";
import { FormDialog } from "../../../ui/dialog.tsx";
import { count, fileSize } from "../../../ui/format.ts";
import { TextField } from "../../../ui/text-field.tsx";
import { attempt, toast } from "../../../ui/toasts.tsx";
import { Toggle } from "../../../ui/toggle.tsx";
import { openDialog } from "../../../workbench/dialog-host.tsx";
import { chosenArchive, chosenFolder, type LocalFolder } from "./local-folder.ts";
import { uploadPlugin } from "./upload.ts";

const sizeOf = ({ files }: LocalFolder): number => files.reduce((total, { file }) => total + file.size, 0);

/** A URL may have one before its host, which shows only once the host is typed to its end. */
const mayHoldPassword = (source: string): boolean => /:\/\/[^/]*(@|$)/.test(source);

export default function AddPluginDialog(props: { folder: LocalFolder | undefined }): JSX.Element {
  const environment = useEnvironment();
  const { api, drafts, plugins, status } = environment;
  const [folder, setFolder] = createSignal(props.folder);
  const form = drafts.about("plugin", "new");
  const { get: path, set: setPath } = form.field<string>("path", "", { inMemory: mayHoldPassword });
  const { get: wantsLink, set: setWantsLink } = form.field<boolean>("link", false);
  const canLink = (): boolean => !isGitUrl(path().trim()) && !isArchiveName(path().trim());
  const linking = (): boolean => wantsLink() && canLink();
  const [sent, setSent] = createSignal<number>();
  const closed = new AbortController();
  onCleanup(() => closed.abort());
  let chooser: HTMLInputElement | undefined;

  const browse = (kind: "folder" | "archive"): void => {
    if (!chooser) return;
    chooser.webkitdirectory = kind === "folder";
    // Browsers match only the last extension of `.tar.gz`.
    chooser.accept = kind === "folder" ? "" : ".tgz,.gz";
    chooser.click();
  };
  const choose = (input: HTMLInputElement): void => {
    const { files, webkitdirectory } = input;
    void attempt("Could not read the plugin", () => {
      if (files?.[0]) setFolder(webkitdirectory ? chosenFolder(files) : chosenArchive(files[0]));
    });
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
    const known = plugins.rows().flatMap(({ id, bundled }) => (bundled ? [] : id));
    const local = folder();
    const byPath = linking() ? api.plugins.link : api.plugins.install;
    const added = await (local ? upload(local) : byPath.mutate({ path: path().trim() }));
    const { id, name, version, newPermissions } = added;
    if (!known.includes(id) && added.sandbox?.declared)
      return openDialog(() => import("./added-dialog.tsx"), { plugin: added }, environment);
    const description =
      newPermissions.length > 0 ? "It asks for more, so it is off until you agree." : undefined;
    toast(
      known.includes(id)
        ? { tone: "success", title: `Updated ${name} to ${version}`, description }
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
      drafts={form}
      onSubmit={add}
    >
      <div class="flex flex-wrap items-center gap-3 rounded-lg border border-input border-dashed p-3">
        <FolderUp class="size-5 text-muted-foreground" />
        <div class="min-w-40 flex-1">
          <p class="truncate font-medium">{folder()?.name ?? "Drop a folder or a .tgz"}</p>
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
        <div class="flex gap-2">
          <Button disabled={sent() !== undefined} onClick={() => browse("folder")}>
            Choose folder
          </Button>
          <Button disabled={sent() !== undefined} onClick={() => browse("archive")}>
            Choose .tgz
          </Button>
        </div>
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
          label={`Or a git URL, or a path on ${status()?.name ?? "the machine that runs Trestle"}`}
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
          <Toggle id="link-plugin" checked={linking()} disabled={!canLink()} onChange={setWantsLink} />
        </div>
      </Show>
      <p class="flex gap-2 rounded-lg bg-warning/10 px-3 py-2 text-warning-foreground">
        <TriangleAlert class="mt-0.75" />
        Unless it is confined, a plugin's code runs with your rights: it can read your files, run programs and
        use the network. Add only what you trust. A new plugin starts off; an update to one that is on runs at
        once, unless it asks for more.
      </p>
    </FormDialog>
  );
}
