import { GRANT_KINDS, joinGrants } from "@trestle/protocol/grants";
import type { Grants } from "@trestle/protocol/sandbox";
import { For, type JSX } from "solid-js";
import type { Environment } from "../client/environment.ts";
import { DraftNote } from "../ui/draft-note.tsx";
import { TextArea } from "../ui/text-field.tsx";

const FIELDS: Record<keyof Grants, { label: string; placeholder: string }> = {
  read: { label: "Files and folders to read", placeholder: "~/.npmrc" },
  write: { label: "Files and folders to change", placeholder: "~/datasets" },
  hosts: { label: "Hosts to connect to", placeholder: "*.example.com" },
  variables: { label: "Your variables to use", placeholder: "NPM_TOKEN" },
};

export interface GrantForm {
  read(): Grants;
  add(grants: Partial<Grants>): void;
  Fields(): JSX.Element;
}

/** Grants as text, one a line. What is typed is kept in `form`. */
export function createGrantForm(
  form: ReturnType<Environment["drafts"]["about"]>,
  saved: () => Grants | null | undefined,
): GrantForm {
  const fields = GRANT_KINDS.map((kind) => ({
    kind,
    draft: form.field(kind, () => saved()?.[kind].join("\n") ?? ""),
  }));
  const read = (): Grants =>
    joinGrants(
      ...fields.map(({ kind, draft }) => ({
        [kind]: draft
          .get()
          .split("\n")
          .map((line) => line.trim())
          .filter(Boolean),
      })),
    );
  return {
    read,
    add(more) {
      const all = joinGrants(read(), more);
      for (const { kind, draft } of fields) draft.set(all[kind].join("\n"));
    },
    Fields: () => (
      <For each={fields}>
        {({ kind, draft }) => (
          <>
            <TextArea
              {...FIELDS[kind]}
              class="font-mono text-xs leading-5"
              spellcheck={false}
              value={draft.get()}
              onChange={draft.set}
            />
            <DraftNote label={FIELDS[kind].label} draft={draft} />
          </>
        )}
      </For>
    ),
  };
}
