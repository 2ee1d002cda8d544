import { LIMITS } from "@trestle/protocol/limits";
import type { FileContent } from "@trestle/protocol/review";
import FileIcon from "lucide-solid/icons/file";
import { createMemo, type JSX, Match, onMount, Show, Switch } from "solid-js";
import { Virtualizer, type VirtualizerHandle } from "virtua/solid";
import { useEnvironment } from "../../client/context.ts";
import { createQuery, Pending } from "../../client/query.tsx";
import { fileSize } from "../../ui/format.ts";
import { ScrollBox } from "../../ui/scroll-box.tsx";
import { EmptyState } from "../../ui/states.tsx";
import { ImageView } from "./image-view.tsx";
import { ColouredLine, colourLines, type Pieces } from "./line-colours.tsx";
import { type OpenFile, takeFocus } from "./open-file.tsx";

const COLOURED_TOGETHER = 400;

export function FileViewer(props: { file: OpenFile; revision: string }): JSX.Element {
  const { api } = useEnvironment();
  const { threadId, path } = props.file;
  const content = createQuery(() => {
    void props.revision;
    return api.files.read.query({ threadId, path });
  });
  const as = <Kind extends FileContent["kind"]>(
    kind: Kind,
  ): Extract<FileContent, { kind: Kind }> | undefined =>
    content.value()?.kind === kind ? (content.value() as Extract<FileContent, { kind: Kind }>) : undefined;
  const size = (): string => fileSize(content.value()?.bytes ?? 0);
  return (
    <section aria-label={path} class="flex min-w-0 flex-1 flex-col">
      <Switch fallback={<Pending what="the file" problem={content.problem()} onRetry={content.reload} />}>
        <Match when={as("text")}>
          {(file) => (
            <>
              <Show when={file().cut}>
                <p class="border-b px-3 py-1.5 text-warning-foreground text-xs">
                  Showing the first {fileSize(LIMITS.viewedFileBytes)} of {size()}.
                </p>
              </Show>
              <Lines file={props.file} text={file().text} />
            </>
          )}
        </Match>
        <Match when={as("image")}>
          {(image) => (
            <div class="overflow-y-auto p-4">
              <ImageView url={image().url} label={size()} />
            </div>
          )}
        </Match>
        <Match when={as("binary")}>
          <EmptyState icon={FileIcon} title="A binary file" description={size()} />
        </Match>
      </Switch>
    </section>
  );
}

function Lines(props: { file: OpenFile; text: string }): JSX.Element {
  const { path, line: wanted } = props.file;
  const text = createMemo(() => props.text);
  const source = createMemo(() => ({
    lines: text().replace(/\n$/, "").split("\n"),
    coloured: [] as Pieces[][],
  }));
  const indexes = createMemo(() => [...source().lines.keys()]);
  const piecesOf = (index: number): Pieces | undefined => {
    const { lines, coloured } = source();
    const block = Math.floor(index / COLOURED_TOGETHER);
    coloured[block] ??= colourLines(
      lines.slice(block * COLOURED_TOGETHER, (block + 1) * COLOURED_TOGETHER),
      path,
    );
    return coloured[block][index % COLOURED_TOGETHER];
  };
  const reveal = (list: VirtualizerHandle | undefined): void => {
    if (wanted) requestAnimationFrame(() => list?.scrollToIndex(wanted - 1, { align: "center" }));
  };
  return (
    <ScrollBox
      ref={(box) => onMount(() => takeFocus() && box.focus())}
      class="min-h-0 flex-1 overflow-y-auto font-mono text-code-foreground text-xs leading-5"
    >
      <Virtualizer ref={reveal} data={indexes()} itemSize={20}>
        {(index) => (
          <div
            class="flex aria-[current]:bg-warning/15"
            aria-current={index + 1 === wanted ? "location" : undefined}
          >
            <span class="min-w-12 flex-none select-none pr-3 pl-1 text-right text-muted-foreground">
              {index + 1}
            </span>
            <ColouredLine pieces={piecesOf(index)} />
          </div>
        )}
      </Virtualizer>
    </ScrollBox>
  );
}
