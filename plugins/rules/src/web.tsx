import { Button, Label, Textarea } from "@trestle/plugin-sdk/ui";
import { defineWebPlugin, type WebPluginApi } from "@trestle/plugin-sdk/web";
import { type ReactNode, useEffect, useState } from "react";
import { EVERYWHERE, type RulesRpc } from "./rpc.ts";

type Api = WebPluginApi<RulesRpc>;

const EXAMPLE = "allow command npm test *\nallow path src/**\nask command git push *\ndeny path .env";

const reasonOf = (error: unknown): string =>
  error instanceof Error ? error.message.replace(/^rules \w+: /, "") : String(error);

export default defineWebPlugin<RulesRpc>({
  activate: (api) => api.settings.registerPanel(() => <RulesPanel api={api} />),
});

function RulesPanel({ api }: { api: Api }): ReactNode {
  const [projects, setProjects] = useState<RulesRpc["methods"]["projects"]["output"]>([]);
  const [projectId, setProjectId] = useState(localStorage.getItem("project") ?? EVERYWHERE);
  useEffect(() => {
    api.rpc.invoke("projects").then(
      (found) => {
        setProjects(found);
        setProjectId((id) => (found.some((each) => each.id === id) ? id : EVERYWHERE));
      },
      // The editor says why.
      () => {},
    );
  }, [api]);
  const choose = (id: string): void => {
    localStorage.setItem("project", id);
    setProjectId(id);
  };
  return (
    <div className="flex flex-col gap-2">
      <Label>
        <span className="flex-none">Rules for</span>
        <select className="field" value={projectId} onChange={(event) => choose(event.target.value)}>
          <option value={EVERYWHERE}>Every project</option>
          {projects.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </select>
      </Label>
      <Editor key={projectId} api={api} projectId={projectId} />
    </div>
  );
}

function Editor({ api, projectId }: { api: Api; projectId: string }): ReactNode {
  const draftKey = `draft ${projectId}`;
  const [saved, setSaved] = useState<string>();
  const [draft, setDraft] = useState<{ text: string; replacing: string } | null>(
    JSON.parse(localStorage.getItem(draftKey) ?? "null"),
  );
  const [problem, setProblem] = useState("");
  const keep = (latest: typeof draft): void => {
    localStorage.setItem(draftKey, JSON.stringify(latest));
    setDraft(latest);
    setProblem("");
  };
  const isEdited = draft !== null;
  useEffect(() => {
    if (!isEdited || saved === undefined)
      api.rpc.invoke("read", { projectId }).then(setSaved, (error) => setProblem(reasonOf(error)));
  }, [api, projectId, isEdited, saved]);
  const save = async (): Promise<void> => {
    if (!draft) return;
    await api.rpc.invoke("save", { projectId, ...draft });
    setSaved(draft.text);
    keep(null);
  };
  return (
    <>
      <Textarea
        aria-label="Rules"
        className="font-mono text-xs"
        rows={8}
        spellCheck={false}
        disabled={saved === undefined}
        placeholder={EXAMPLE}
        value={draft?.text ?? saved ?? ""}
        onChange={({ target }) => keep({ text: target.value, replacing: draft?.replacing ?? saved ?? "" })}
      />
      <p className="text-muted-foreground text-xs">
        One rule to a line: allow, deny or ask, then command or path, then a pattern. Deny outweighs ask, and
        ask outweighs allow.
      </p>
      {problem && (
        <p role="alert" className="text-destructive-foreground">
          {problem}
        </p>
      )}
      <div className="flex gap-2">
        <Button disabled={!isEdited} onClick={() => save().catch((error) => setProblem(reasonOf(error)))}>
          Save
        </Button>
        <Button variant="outline" disabled={!isEdited} onClick={() => keep(null)}>
          Discard changes
        </Button>
      </div>
    </>
  );
}
