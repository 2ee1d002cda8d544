import type { ChangedFile } from "@trestle/protocol/review";
import type { DiffHunk } from "@trestle/protocol/transcript";
import ChevronRight from "lucide-solid/icons/chevron-right";
import { batch, createEffect, createSignal, For, type JSX, Show } from "solid-js";
import type { SetStoreFunction } from "solid-js/store";
import { createQuery } from "../../client/query.tsx";
import { IconButton } from "../../ui/button.tsx";
import { DiffStat } from "../../ui/diff-stat.tsx";
import { count } from "../../ui/format.ts";
import { TINTS } from "../timeline/diff-view.tsx";
import { StatusMark } from "./file-card.tsx";
import type { Subject } from "./notes.ts";

/** Undefined for all of a file. Hunks belong to the version in which they were chosen. */
type Pick = "none" | { version: string; hunks: number[] } | undefined;

/** By path, with a slash before it, so that no file's name is taken for a property of the store. */
export type Picks = Record<string, Pick>;

interface Props {
  subject: Subject;
  files: ChangedFile[];
  picks: Picks;
  setPicks: SetStoreFunction<Picks>;
}

const LISTED_FILES = 300;
const PREVIEW_LINES = 8;

function Tick(props: {
  label?: string;
  state: boolean | "some";
  onChange(checked: boolean): void;
}): JSX.Element {
  return (
    <input
      type="checkbox"
      aria-label={props.label}
      class="size-3.5 flex-none accent-primary"
      ref={(box) =>
        createEffect(() =>
          Object.assign(box, { indeterminate: props.state === "some", checked: props.state === true }),
        )
      }
      onChange={(event) => props.onChange(event.currentTarget.checked)}
    />
  );
}

/** Chooses the files, and the hunks in them, that a commit takes. */
export function CommitFiles(props: Props): JSX.Element {
  const pickOf = ({ path }: ChangedFile): Pick => props.picks[`/${path}`];
  const chosen = (): number => props.files.filter((file) => pickOf(file) !== "none").length;
  const isAll = (): boolean => props.files.every((file) => pickOf(file) === undefined);
  const setAll = (checked: boolean): void =>
    batch(() => {
      for (const { path } of props.files) props.setPicks(`/${path}`, checked ? undefined : "none");
    });
  return (
    <Show
      when={props.files.length > 0}
      fallback={<p class="text-muted-foreground">Nothing is uncommitted.</p>}
    >
      <fieldset aria-label="Files to commit" class="min-w-0 flex-none divide-y rounded-lg border text-xs">
        <label class="flex h-8 items-center gap-2 px-2.5 text-muted-foreground pointer-coarse:h-10">
          <Tick state={isAll() || (chosen() > 0 && "some")} onChange={setAll} />
          {chosen().toLocaleString()} of {count(props.files.length, "file")}
        </label>
        <For each={props.files.slice(0, LISTED_FILES)}>
          {(file) => (
            <FileRow
              subject={props.subject}
              file={file}
              pick={pickOf(file)}
              onPick={(pick) => props.setPicks(`/${file.path}`, () => pick)}
            />
          )}
        </For>
        <Show when={props.files.length > LISTED_FILES}>
          <p class="px-2.5 py-2 text-muted-foreground">
            and {(props.files.length - LISTED_FILES).toLocaleString()} more
          </p>
        </Show>
      </fieldset>
    </Show>
  );
}

interface RowProps {
  subject: Subject;
  file: ChangedFile;
  pick: Pick;
  onPick(pick: Pick): void;
}

function FileRow(props: RowProps): JSX.Element {
  const { path, status, binary } = props.file;
  const [open, setOpen] = createSignal(typeof props.pick === "object");
  return (
    <div>
      <div class="flex h-8 items-center gap-2 pr-1 pointer-coarse:h-10">
        <label class="flex h-full min-w-0 flex-1 items-center gap-2 pl-2.5" title={path}>
          <Tick
            label={path}
            state={props.pick === undefined || (props.pick !== "none" && "some")}
            onChange={(checked) => props.onPick(checked ? undefined : "none")}
          />
          <StatusMark status={status} />
          <span class="truncate font-mono" dir="rtl">
            <bdi dir="ltr">{path}</bdi>
          </span>
        </label>
        <DiffStat diffs={binary ? [] : [props.file]} />
        <IconButton
          icon={ChevronRight}
          label={`Hunks of ${path}`}
          size="icon-sm"
          class={
            binary || status === "added" || status === "deleted" ? "invisible" : "aria-expanded:rotate-90"
          }
          aria-expanded={open()}
          onClick={() => setOpen(!open())}
        />
      </div>
      <Show when={open()}>
        <Hunks {...props} />
      </Show>
    </div>
  );
}

function Hunks(props: RowProps): JSX.Element {
  const { environment, thread } = props.subject;
  const change = createQuery(() =>
    environment.api.review.file.query({ threadId: thread.id, uncommitted: true, path: props.file.path }),
  );
  const hunks = (): DiffHunk[] => {
    const found = change.value();
    return found?.kind === "text" && found.divisible ? found.hunks : [];
  };
  const isChosen = (hunk: number): boolean => {
    const { pick } = props;
    return (
      pick === undefined ||
      (pick !== "none" && pick.version === change.value()?.version && pick.hunks.includes(hunk))
    );
  };
  const choose = (hunk: number, checked: boolean): void => {
    const chosen = [...hunks().keys()].filter((each) => (each === hunk ? checked : isChosen(each)));
    if (chosen.length === hunks().length) props.onPick(undefined);
    else
      props.onPick(chosen.length === 0 ? "none" : { version: change.value()?.version ?? "", hunks: chosen });
  };
  const whenEmpty = (): string =>
    change.problem() ?? (change.value() ? "This file can only be committed as a whole." : "Loading…");
  return (
    <For each={hunks()} fallback={<p class="px-8 pb-2 text-muted-foreground">{whenEmpty()}</p>}>
      {({ lines, newStart }, index) => {
        const changed = lines.filter((line) => /^[+-]/.test(line));
        const first = newStart + lines.findIndex((line) => /^[+-]/.test(line));
        return (
          <label class="flex items-start gap-2 pr-2.5 pb-2 pl-8 [&>input]:mt-0.75">
            <Tick
              label={`Hunk at line ${first}`}
              state={isChosen(index())}
              onChange={(checked) => choose(index(), checked)}
            />
            <span class="min-w-0 flex-1 font-mono leading-5">
              <span class="block font-sans text-muted-foreground">Line {first}</span>
              {changed.slice(0, PREVIEW_LINES).map((line) => (
                <span class={`wrap-anywhere block whitespace-pre-wrap px-1 ${TINTS[line.charAt(0)] ?? ""}`}>
                  {line}
                </span>
              ))}
              {changed.length > PREVIEW_LINES && (
                <span class="font-sans text-muted-foreground">
                  and {count(changed.length - PREVIEW_LINES, "more line")}
                </span>
              )}
            </span>
          </label>
        );
      }}
    </For>
  );
}
