import { useAtomRefresh, useAtomSet, useAtomValue } from "@trestle/plugin-sdk/atom-react";
import { Button, Empty, EmptyDescription, EmptyHeader, EmptyTitle, Textarea } from "@trestle/plugin-sdk/ui";
import type { WebPluginApi } from "@trestle/plugin-sdk/web";
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { NOTE_CHARACTERS, type Note, type NotesRpc } from "./rpc.ts";
import type { Store } from "./store.ts";

interface Props {
  api: WebPluginApi<NotesRpc>;
  store: Store;
  threadId: string;
}

const WHEN = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

export function NotesPanel(props: Props): ReactNode {
  const atom = props.store.listingOf(props.threadId);
  const listing = useAtomValue(atom);
  const retry = useAtomRefresh(atom);
  if (listing.state === "loading") return null;
  if (listing.state === "failed") {
    return (
      <Message title="The notes could not be loaded" description={listing.reason}>
        <Button variant="outline" onClick={retry}>
          Try again
        </Button>
      </Message>
    );
  }
  return (
    <div className="notes-panel">
      {listing.notes.length > 0 ? (
        <NoteList {...props} {...listing} />
      ) : (
        <Message
          title="No notes yet"
          description="What is noted here stays with this thread, and its agent can read it."
        />
      )}
      {listing.canWrite && <NoteForm {...props} />}
    </div>
  );
}

function Message(props: { title: string; description: string; children?: ReactNode }): ReactNode {
  return (
    <Empty>
      <EmptyHeader>
        <EmptyTitle>{props.title}</EmptyTitle>
        <EmptyDescription>{props.description}</EmptyDescription>
      </EmptyHeader>
      {props.children}
    </Empty>
  );
}

function NoteList({
  api,
  threadId,
  notes,
  canWrite,
}: Props & { notes: Note[]; canWrite: boolean }): ReactNode {
  const list = useRef<HTMLUListElement>(null);
  const newestId = notes.at(-1)?.id;
  useEffect(() => {
    if (newestId) list.current?.scrollTo({ top: list.current.scrollHeight });
  }, [newestId]);
  const remove = (id: string): unknown =>
    api.rpc.invoke("remove", { threadId, id }).catch(report(api, "The note was not deleted"));
  return (
    <ul ref={list} className="notes-list" aria-label="Notes">
      {notes.map(({ id, text, author, at }) => (
        <li key={id} className="notes-note">
          <p>{text}</p>
          <footer>
            {author === "agent" ? "Agent" : "User"} · {WHEN.format(at)}
            {canWrite && (
              <Button variant="ghost-muted" size="sm" data-consequential onClick={() => remove(id)}>
                Delete
              </Button>
            )}
          </footer>
        </li>
      ))}
    </ul>
  );
}

function NoteForm({ api, store, threadId }: Props): ReactNode {
  const text = useAtomValue(store.draftOf(threadId));
  const setText = useAtomSet(store.draftOf(threadId));
  const add = (): void => {
    if (text.trim() === "") return;
    setText("");
    api.rpc.invoke("add", { threadId, text }).catch((error: Error) => {
      setText((typedSince) => text + typedSince);
      report(api, "The note was not added")(error);
    });
  };
  const addOnEnter = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    add();
  };
  return (
    <div className="notes-form">
      <Textarea
        aria-label="New note"
        placeholder="Add a note"
        rows={1}
        maxLength={NOTE_CHARACTERS}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={addOnEnter}
      />
      <Button variant="outline" size="lg" disabled={text.trim() === ""} onClick={add}>
        Add
      </Button>
    </div>
  );
}

const report =
  (api: Props["api"], title: string) =>
  (error: Error): void =>
    api.toast({ type: "error", title, description: error.message });
