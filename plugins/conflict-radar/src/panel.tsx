import { Badge, Button, Empty, EmptyDescription, EmptyHeader, EmptyTitle } from "@trestle/plugin-sdk/ui";
import type { WebPluginApi } from "@trestle/plugin-sdk/web";
import { type ReactNode, useCallback, useEffect, useState } from "react";
import type { Files, RadarRpc, Report, ThreadName } from "./rpc.ts";

interface Props {
  api: WebPluginApi<RadarRpc>;
  threadId: string;
}

const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

export function RadarPanel(props: Props): ReactNode {
  const { api, threadId } = props;
  const [report, setReport] = useState<Report>();
  const [failure, setFailure] = useState<string>();
  const [checking, setChecking] = useState(false);
  const load = useCallback(
    async (fresh: boolean): Promise<void> => {
      try {
        setReport(await api.rpc.invoke("report", { threadId, fresh }));
        setFailure(undefined);
      } catch (error) {
        setFailure(error instanceof Error ? error.message : String(error));
      }
    },
    [api, threadId],
  );
  const projectId = report?.projectId;
  useEffect(() => {
    const unsubscribe = api.rpc.subscribe(
      "scanned",
      (scanned) => scanned.projectId === projectId && load(false),
    );
    void load(false);
    return unsubscribe;
  }, [api, load, projectId]);

  const checkNow = (): void => {
    setChecking(true);
    void load(true).finally(() => setChecking(false));
  };
  // Before any report, it is a way to ask again.
  const button = report?.canCheck !== false && (
    <Button variant="outline" size="sm" disabled={checking} onClick={checkNow}>
      Check now
    </Button>
  );
  const problem = failure ?? report?.problem;
  if (problem || !report) {
    return (
      <Empty>
        <EmptyHeader>
          <EmptyTitle>{problem ? "This thread could not be checked" : "Checking…"}</EmptyTitle>
          <EmptyDescription>{problem}</EmptyDescription>
        </EmptyHeader>
        {problem && button}
      </Empty>
    );
  }
  return (
    <div className="radar-panel">
      <div className="radar-body">
        <Clashes {...props} report={report} />
        {report.order.length > 1 && <Order {...props} report={report} />}
        {report.unchecked.length > 0 && (
          <p className="radar-muted">Not checked: {report.unchecked.map(({ title }) => title).join(", ")}</p>
        )}
      </div>
      <footer>
        <span className="radar-muted">Checked at {TIME.format(report.checkedAt)}</span>
        {button}
      </footer>
    </div>
  );
}

function Clashes({ report, ...props }: Props & { report: Report }): ReactNode {
  const { clashes, base, changedFiles } = report;
  if (clashes.length === 0) {
    const clear = `This thread's changes merge cleanly with ${base ? `${base} and ` : ""}each other thread.`;
    return (
      <section>
        <h2>No conflicts</h2>
        <p className="radar-muted">{changedFiles === 0 ? "This thread has changed nothing yet." : clear}</p>
      </section>
    );
  }
  return (
    <section>
      <h2>Conflicts with</h2>
      <ul aria-label="Conflicts" className="radar-cards">
        {clashes.map(({ thread, files }) => (
          <li key={thread?.id ?? "base"}>
            {thread ? <ThreadLink {...props} thread={thread} /> : <strong>{base} (the base)</strong>}
            <FileList files={files} />
          </li>
        ))}
      </ul>
    </section>
  );
}

function Order({ report, ...props }: Props & { report: Report }): ReactNode {
  return (
    <section>
      <h2>Merge order{report.base && ` into ${report.base}`}</h2>
      <ol aria-label="Merge order" className="radar-order">
        {report.order.map(({ thread, conflicts }) => (
          <li key={thread.id}>
            <div className="radar-step">
              <ThreadLink {...props} thread={thread} />
              <Badge variant={conflicts.total > 0 ? "warning" : "success"}>
                {conflicts.total > 0 ? "Needs resolving" : "Clean"}
              </Badge>
            </div>
            <FileList files={conflicts} />
          </li>
        ))}
      </ol>
    </section>
  );
}

function ThreadLink({ api, threadId, thread }: Props & { thread: ThreadName }): ReactNode {
  if (thread.id === threadId) return <strong>This thread</strong>;
  return (
    <button type="button" className="radar-link" onClick={() => api.navigate(`/threads/${thread.id}`)}>
      {thread.title}
    </button>
  );
}

function FileList({ files: { paths, total } }: { files: Files }): ReactNode {
  if (total === 0) return null;
  return (
    <p className="radar-files">
      {paths.join("\n")}
      {total > paths.length && `\nand ${total - paths.length} more`}
    </p>
  );
}
