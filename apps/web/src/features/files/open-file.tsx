import { createSignal, type JSX, type ParentProps, useContext } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { attempt } from "../../ui/toasts.tsx";
import { showPanel } from "../../workbench/panel-registry.ts";
import { ThreadContext } from "../../workbench/thread-context.ts";

export interface OpenFile {
  threadId: string;
  path: string;
  line?: number;
}

export const [openFile, setOpenFile] = createSignal<OpenFile>();
let wantsFocus = false;

const POSITION = /(?::|#L)(\d+)(?:[:-]L?\d+)?$/;
// A bare "name.part" is more often code than a file, unless it ends as source files do.
const PATH =
  /^[^\s:()*<>]*(?:\/[^\s:()*<>/]*\.\w+|\w\.(?:[cm]?[jt]sx?|json|md|py|rs|go|rb|java|kt|swift|[ch]|cpp|cs|php|s?css|html|sql|sh|toml|ya?ml|txt))$/;

export const looksLikePath = (text: string): boolean =>
  text.length < 300 && PATH.test(text.replace(POSITION, ""));

export function showFile(threadId: string, path: string, line?: number): void {
  wantsFocus = true;
  setOpenFile({ threadId, path, line });
  showPanel("files");
}

/** True once after a file is opened, and not when its panel only comes back into view. */
export function takeFocus(): boolean {
  const wanted = wantsFocus;
  wantsFocus = false;
  return wanted;
}

/** A path as an agent wrote it, perhaps with a line after it. Outside a thread's page it is plain text. */
export function FileLink(props: ParentProps<{ path: string; line?: number }>): JSX.Element {
  const threadId = useContext(ThreadContext)?.thread.id;
  if (!threadId) return props.children;
  const { api } = useEnvironment();
  const open = async (): Promise<void> => {
    const path = await api.files.locate.query({ threadId, path: props.path.replace(POSITION, "") });
    showFile(threadId, path, props.line ?? (Number(POSITION.exec(props.path)?.[1]) || undefined));
  };
  return (
    <button
      type="button"
      class="wrap-anywhere cursor-pointer select-text text-left underline decoration-input underline-offset-3 hover:decoration-current"
      title="Open in Files"
      onClick={() => attempt("Could not open the file", open)}
    >
      {props.children}
    </button>
  );
}
