import BookOpen from "lucide-solid/icons/book-open";
import FileIcon from "lucide-solid/icons/file";
import Hash from "lucide-solid/icons/hash";
import Redo from "lucide-solid/icons/redo-2";
import Replace from "lucide-solid/icons/replace";
import Undo from "lucide-solid/icons/undo-2";
import { createEffect, createMemo, createSignal, type JSX, lazy, Match, Show, Switch } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Pending } from "../../client/query.tsx";
import { Button, IconButton } from "../../ui/button.tsx";
import { count, fileSize } from "../../ui/format.ts";
import { isTouch } from "../../ui/media.ts";
import { Menu, type MenuAction } from "../../ui/menu.tsx";
import { EmptyState, Spinner } from "../../ui/states.tsx";
import { attempt } from "../../ui/toasts.tsx";
import { type Command, registerCommands } from "../../workbench/command-registry.ts";
import { withShortcut } from "../../workbench/keybindings.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { ImageView } from "../files/image-view.tsx";
import { ClashBar } from "./clash-bar.tsx";
import type { CodeEditor } from "./code-editor.ts";
import type { FileActions } from "./file-actions.ts";
import { createFileBuffer } from "./file-buffer.ts";
import type { FileTabs } from "./file-tabs.ts";

const TextView = lazy(() => import("./text-view.tsx"));
const MarkdownView = lazy(() => import("./markdown-view.tsx"));

const CLASH_MARK = /^<{7} Yours/gm;
const NOTE = "flex-none border-b px-3 py-1.5 text-warning-foreground text-xs";

export function FileViewer(props: { path: string; tabs: FileTabs; actions: FileActions }): JSX.Element {
  const { isOwner, drafts } = useEnvironment();
  const { path, tabs } = props;
  const buffer = createFileBuffer(useThread().thread.id, path, tabs.unsaved);
  const [editor, setEditor] = createSignal<CodeEditor>();
  const [rendersMarkdown, setRendersMarkdown] = tabs.rendersMarkdown;
  const [compares, setCompares] = createSignal(false);
  const isMarkdown = /\.(md|markdown)$/i.test(path);
  const hasText = createMemo(() => drafts.isLoaded() && buffer.text() !== undefined);
  const isRendered = (): boolean => isMarkdown && rendersMarkdown() && !compares();
  const marks = createMemo(() => [...(buffer.text() ?? "").matchAll(CLASH_MARK)]);
  createEffect(() => buffer.isOutdated() || buffer.isSaving() || setCompares(false));
  void TextView.preload().catch(() => {});

  const save = (): Promise<boolean> =>
    attempt("Could not save", async () => (await buffer.save()) || setCompares(true));
  const keepBoth = (): Promise<boolean> =>
    attempt("Could not keep both", async () => {
      if ((await buffer.merge()) === 0) return save();
      return tabs.open(path, buffer.text()?.slice(0, marks()[0]?.index).split("\n").length);
    });

  const editorCommands = (): (Command & MenuAction)[] => {
    const ready = editor();
    if (!ready) return [];
    const find = isOwner ? "Find and replace" : "Find";
    return [
      {
        id: "files.replace",
        title: `${find} in this file`,
        label: find,
        icon: Replace,
        run: () => ready.openFind(),
      },
      {
        id: "files.line",
        title: "Go to a line…",
        label: "Go to a line…",
        icon: Hash,
        run: () => ready.askForLine(),
      },
    ];
  };
  registerCommands(() => [
    ...editorCommands(),
    ...(isOwner && hasText()
      ? [{ id: "files.save", title: "Save the file", consequential: true, run: save }]
      : []),
  ]);
  // A phone has no keys for these.
  const historyActions = (): MenuAction[] =>
    isOwner && isTouch() && editor()
      ? [
          { label: "Undo typing", icon: Undo, run: () => editor()?.undo() },
          { label: "Redo typing", icon: Redo, run: () => editor()?.redo() },
        ]
      : [];
  const actions = (): MenuAction[] => [
    ...historyActions(),
    ...editorCommands(),
    ...(buffer.disk() ? props.actions.on(path, false) : []),
  ];
  const image = (): string | undefined => {
    const file = buffer.disk();
    return file?.kind === "image" ? file.url : undefined;
  };
  const size = (): string => fileSize(buffer.disk()?.bytes ?? 0);

  return (
    <section aria-label={path} class="flex min-w-0 flex-1 flex-col">
      <header class="above-toasts flex h-8 flex-none items-center gap-1 border-b pr-1 pl-3 pointer-coarse:h-10">
        <span
          class="min-w-0 flex-1 truncate text-left font-mono text-muted-foreground text-xs"
          dir="rtl"
          title={path}
        >
          <bdi dir="ltr">{path}</bdi>
        </span>
        <Show when={buffer.isEdited()}>
          <Button
            size="sm"
            variant={buffer.isOutdated() ? "outline" : "default"}
            title={withShortcut("Save", "files.save")}
            onClick={save}
          >
            {buffer.isSaving() && <Spinner />}
            Save
          </Button>
        </Show>
        <Show when={isMarkdown && hasText()}>
          <IconButton
            icon={BookOpen}
            label="Rendered view"
            size="icon-sm"
            class="aria-pressed:bg-accent"
            aria-pressed={isRendered()}
            onClick={() => setRendersMarkdown(!rendersMarkdown())}
          />
        </Show>
        <Show when={actions().length > 0}>
          <Menu label="File actions" size="icon-sm" actions={actions()} />
        </Show>
      </header>
      <Switch>
        <Match when={buffer.isOutdated()}>
          <ClashBar
            buffer={buffer}
            compares={compares()}
            onCompare={() => setCompares(true)}
            onKeepBoth={keepBoth}
          />
        </Match>
        <Match when={marks().length > 0}>
          <p role="status" class={NOTE}>
            Both versions changed the same lines in {count(marks().length, "place")}. Edit the marked lines
            into what you want, then save.
          </p>
        </Match>
        <Match when={buffer.diskText()?.readOnly}>{(why) => <p class={NOTE}>{why()}</p>}</Match>
      </Switch>
      <Switch fallback={<Pending what="the file" problem={buffer.problem()} />}>
        <Match when={hasText() && isRendered()}>
          <MarkdownView path={path} text={buffer.text() ?? ""} />
        </Match>
        <Match when={hasText()}>
          <TextView path={path} buffer={buffer} tabs={tabs} compares={compares()} onEditor={setEditor} />
        </Match>
        <Match when={image()}>
          {(url) => (
            <div class="overflow-y-auto p-4">
              <ImageView url={url()} label={size()} />
            </div>
          )}
        </Match>
        <Match when={buffer.disk()?.kind === "binary"}>
          <EmptyState
            icon={FileIcon}
            title="A binary file"
            description={`${size()}. It is not UTF-8 text, so it cannot be edited here.`}
          />
        </Match>
        <Match when={buffer.disk() === null}>
          <EmptyState
            icon={FileIcon}
            title="No such file"
            description={`${path} is not among the files of this thread that you can open.`}
          >
            <Button onClick={() => tabs.close(path)}>Close its tab</Button>
          </EmptyState>
        </Match>
      </Switch>
    </section>
  );
}
