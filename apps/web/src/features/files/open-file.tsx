import { createSignal, type JSX, type ParentProps, useContext } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { attempt } from "../../ui/toasts.tsx";
import { showPanel } from "../../workbench/panel-registry.ts";
import { ThreadContext } from "../../workbench/thread-context.ts";
import { findPaths, splitPosition } from "./paths.ts";

interface AskedFile {
  threadId: string;
  path: string;
  line?: number;
}

/** The file that was last asked for, until the Files panel has opened it. */
export const [askedFile, setAskedFile] = createSignal<AskedFile>();

export function showFile(threadId: string, path: string, line?: number): void {
  setAskedFile({ threadId, path, line });
  showPanel("files");
}

/** A path as an agent wrote it, perhaps with a line after it. Outside a thread's page it is plain text. */
export function FileLink(props: ParentProps<{ path: string; line?: number }>): JSX.Element {
  const threadId = useContext(ThreadContext)?.thread.id;
  if (!threadId) return props.children;
  const { api } = useEnvironment();
  const open = async (): Promise<void> => {
    const { path, line } = splitPosition(props.path);
    showFile(threadId, await api.files.locate.query({ threadId, path }), props.line ?? line);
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

/** Plain text in which each path opens its file. */
export function withFileLinks(text: string): JSX.Element {
  const pieces: JSX.Element[] = [];
  let passed = 0;
  for (const { path, index } of findPaths(text)) {
    pieces.push(text.slice(passed, index), <FileLink path={path}>{path}</FileLink>);
    passed = index + path.length;
  }
  return passed === 0 ? text : [...pieces, text.slice(passed)];
}
