import { Badge, Button, Input } from "@trestle/plugin-sdk/ui";
import { defineWebPlugin, type WebPluginApi } from "@trestle/plugin-sdk/web";
import { type ReactNode, useEffect, useState, useSyncExternalStore } from "react";
import type { IssuesRpc, ListedIssue } from "./rpc.ts";
import { createStore, reasonOf, type Store } from "./store.ts";

type Api = WebPluginApi<IssuesRpc>;

export default defineWebPlugin<IssuesRpc>({
  activate(api) {
    const store = createStore(api);
    api.pages.register({
      name: "issues",
      title: "GitHub issues",
      component: () => <IssuesPage api={api} store={store} />,
    });
  },
});

function IssuesPage({ api, store }: { api: Api; store: Store }): ReactNode {
  const { projects, problem } = useSyncExternalStore(store.subscribe, store.read);
  const [filter, setFilter] = useState("");
  const [isSyncing, setSyncing] = useState(false);
  useEffect(() => void store.load(), [store]);
  const sync = async (): Promise<void> => {
    setSyncing(true);
    await api.rpc
      .invoke("sync")
      .catch((error) => api.toast({ title: "Could not sync", description: reasonOf(error), type: "error" }));
    setSyncing(false);
  };
  const matches = ({ number, title, labels }: ListedIssue): boolean =>
    `#${number} ${title} ${labels.join(" ")}`.toLowerCase().includes(filter.toLowerCase());
  const note = (text: string): ReactNode => (
    <p className="whitespace-pre-wrap break-words text-muted-foreground">{text}</p>
  );
  if (problem?.includes("needs write access"))
    return <div className="p-4">{note("Issues may be private, so only the owner sees them.")}</div>;
  return (
    <div className="mx-auto flex w-full flex-col gap-4 p-4" style={{ maxWidth: 800 }}>
      <div className="flex gap-2">
        <Input
          type="search"
          aria-label="Filter"
          placeholder="Filter"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
        <Button variant="outline" disabled={isSyncing} onClick={sync}>
          {isSyncing ? "Syncing…" : "Sync now"}
        </Button>
      </div>
      {problem ? note(problem) : projects === null && note("Loading…")}
      {projects?.length === 0 &&
        note("Add a project that is on GitHub, and its open issues are listed here.")}
      {projects?.map(({ id, name, found }) => {
        const shown = found?.issues.filter(matches) ?? [];
        return (
          <section key={id} aria-label={name} className="flex flex-col gap-2">
            <h2 className="font-semibold">{name}</h2>
            {!found && note("Its issues have not been read yet.")}
            {found?.problem
              ? note(found.problem)
              : found &&
                shown.length === 0 &&
                note(filter ? "No open issue matches." : "It has no open issues.")}
            {shown.length > 0 && (
              <ul className="divide-y rounded-lg border">
                {shown.map((issue) => (
                  <IssueRow key={issue.url} api={api} projectId={id} issue={issue} />
                ))}
              </ul>
            )}
          </section>
        );
      })}
    </div>
  );
}

function IssueRow({ api, projectId, issue }: { api: Api; projectId: string; issue: ListedIssue }): ReactNode {
  const { number, title, url, labels, taskKey } = issue;
  const act = (): unknown =>
    taskKey
      ? api.navigate(`/tasks/${taskKey}`)
      : api.rpc
          .invoke("import", { projectId, number })
          .catch((error) =>
            api.toast({ title: `Could not import #${number}`, description: reasonOf(error), type: "error" }),
          );
  return (
    <li className="flex items-center gap-2 py-1.5 pr-1.5 pl-3">
      <div className="flex min-w-0 flex-1 flex-wrap items-center gap-1.5">
        <a href={url} className="min-w-0 break-words hover:underline">
          <span className="text-muted-foreground tabular-nums">#{number}</span> {title}
        </a>
        {labels.map((label) => (
          <Badge key={label} variant="secondary">
            {label}
          </Badge>
        ))}
      </div>
      <Button
        size="sm"
        variant={taskKey ? "ghost" : "outline"}
        aria-label={taskKey ? `Open ${taskKey}` : `Import #${number}`}
        onClick={act}
      >
        {taskKey ?? "Import"}
      </Button>
    </li>
  );
}
