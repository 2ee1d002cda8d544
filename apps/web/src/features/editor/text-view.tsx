import { quoted } from "@trestle/protocol/quoted";
import {
  createEffect,
  createMemo,
  createSignal,
  type JSX,
  onCleanup,
  onMount,
  Show,
  untrack,
} from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { isTouch } from "../../ui/media.ts";
import { linesLabel } from "../composer/quoting.ts";
import { SelectionBar } from "../composer/selection-bar.tsx";
import { CodeEditor } from "./code-editor.ts";
import type { FileBuffer } from "./file-buffer.ts";
import type { FileTabs } from "./file-tabs.ts";

interface Props {
  path: string;
  buffer: FileBuffer;
  tabs: FileTabs;
  /** The version on disk is drawn among the edit's lines. */
  compares: boolean;
  onEditor(editor: CodeEditor | undefined): void;
}

export default function TextView(props: Props): JSX.Element {
  const { isOwner } = useEnvironment();
  const { path, buffer, tabs } = props;
  const [editor, setEditor] = createSignal<CodeEditor>();
  const [hasSelection, setHasSelection] = createSignal(false);
  const readOnly = createMemo(() => !isOwner || (!!buffer.diskText()?.readOnly && !buffer.isEdited()));
  const original = createMemo(() => (props.compares ? buffer.diskText()?.text : undefined));
  let frame!: HTMLDivElement;

  onMount(() => {
    const text = untrack(buffer.text) ?? "";
    const made = new CodeEditor(frame, {
      path,
      text,
      memory: tabs.memories.get(path),
      onType: buffer.type,
      onSelect: setHasSelection,
    });
    setEditor(made);
    props.onEditor(made);
    createEffect(() => {
      const latest = buffer.text();
      if (latest !== undefined) made.setText(latest);
    });
    createEffect(() => made.setReadOnly(readOnly()));
    createEffect(() => made.compareWith(original()));
    createEffect(() => {
      const arrival = tabs.takeArrival(path);
      if (arrival?.line) made.goTo(arrival.line);
      // On a phone, focus would open the keyboard over what the user came to read.
      if (arrival && !isTouch()) made.focus();
    });
    onCleanup(() => {
      props.onEditor(undefined);
      tabs.memories.set(path, made.destroy());
    });
  });

  const take = (): string => {
    const { text = "", first = 1, last = 1 } = editor()?.takeSelection() ?? {};
    return quoted(linesLabel(path, first, last), text, /\.(\w+)$/.exec(path)?.[1]);
  };
  return (
    <>
      <div ref={frame} class="flex min-h-0 flex-1 text-xs pointer-coarse:text-[16px]" />
      <Show when={hasSelection()}>
        <SelectionBar take={take} />
      </Show>
    </>
  );
}
