import { isJsonObject, type JsonObject } from "@trestle/protocol/json";
import type { PluginSettings } from "@trestle/protocol/plugin";
import { messageOf } from "@trestle/protocol/refusal";
import { isSecret, propertiesOf } from "@trestle/protocol/settings-schema";
import { createMemo, createSignal, For, type JSX, onCleanup, Show } from "solid-js";
import { useEnvironment } from "../../../client/context.ts";
import type { DraftField, DraftForm } from "../../../client/drafts.ts";
import { Button } from "../../../ui/button.tsx";
import { DraftNote } from "../../../ui/draft-note.tsx";
import { ErrorText, Loading } from "../../../ui/states.tsx";
import { type Field, fieldsOf, fromInput, toInput } from "./fields.ts";
import { SettingField } from "./setting-field.tsx";

interface EditorProps {
  values: JsonObject;
  form: DraftForm;
  /** Resolves with whether it was saved. */
  save(patch: JsonObject): Promise<boolean>;
  problem: string | undefined;
}

/** The form that a plugin's schema describes, or a JSON box where it cannot be drawn. */
export function PluginSettingsForm(props: { id: string }): JSX.Element {
  const { api, drafts, isOwner } = useEnvironment();
  const [settings, setSettings] = createSignal<PluginSettings>();
  const [problem, setProblem] = createSignal<string>();
  const onError = (error: unknown): unknown => setProblem(messageOf(error));
  const following = api.plugins.watchSettings.subscribe({ id: props.id }, { onData: setSettings, onError });
  onCleanup(following.unsubscribe);

  // Every save brings the schema again, and fields that were drawn anew would lose the focus.
  const fields = createMemo(() => fieldsOf(settings()?.schema ?? null), null, {
    equals: (a, b) => JSON.stringify(a) === JSON.stringify(b),
  });
  const save = async (patch: JsonObject): Promise<boolean> => {
    try {
      setSettings(await api.plugins.saveSettings.mutate({ id: props.id, patch }));
      setProblem();
      return true;
    } catch (error) {
      onError(error);
      return false;
    }
  };

  return (
    <fieldset
      aria-label="Settings"
      disabled={!isOwner}
      class="flex min-w-0 flex-col gap-3 border-t pt-3 pb-1"
    >
      <Show
        when={settings()}
        fallback={problem() ? <ErrorText message={problem()} /> : <Loading label="Loading settings…" />}
      >
        {(current) => (
          <Show
            when={fields()}
            keyed
            fallback={
              <JsonBox
                values={current().values}
                form={drafts.about("plugin", props.id, "json")}
                hasSecret={propertiesOf(current().schema).some(([, property]) => isSecret(property))}
                save={save}
                problem={problem()}
              />
            }
          >
            {(drawn) => (
              <Fields
                fields={drawn}
                form={drafts.about("plugin", props.id, "settings")}
                values={current().values}
                save={save}
                problem={problem()}
              />
            )}
          </Show>
        )}
      </Show>
    </fieldset>
  );
}

function Fields(props: EditorProps & { fields: Field[] }): JSX.Element {
  const savedValue = ({ key }: Field): unknown =>
    Object.hasOwn(props.values, key) ? props.values[key] : null;
  const edits = props.fields.map((field) => ({
    field,
    draft: props.form.field(field.key, () => toInput(field, savedValue(field)), {
      inMemory: () => field.kind === "secret",
    }),
  }));
  const [saved, setSaved] = createSignal(false);
  const save = async (asked: DraftField<unknown>): Promise<void> => {
    // Refused edits go with the next one, since two required fields can only be saved together.
    const sent = edits.filter(({ draft }) => draft.isChanged() && (draft === asked || !draft.isOutdated()));
    if (sent.length === 0) return;
    setSaved(false);
    const patch = Object.fromEntries(
      sent.map(({ field, draft }) => [field.key, fromInput(field, draft.get())]),
    );
    const saving = props.save(patch);
    for (const { draft } of sent) void draft.save(() => saving);
    setSaved(await saving);
  };
  // What was wrong with an edit goes when the edit is discarded.
  const problem = (): string | undefined =>
    edits.some(({ draft }) => draft.isChanged()) ? props.problem : undefined;

  const lines = (): string[] => problem()?.split("\n") ?? [];
  const isAbout = ({ key }: Field, line: string): boolean =>
    line.startsWith(`"${key}"`) || line.startsWith(`"${key}.`);
  const problemWith = (field: Field): string =>
    lines()
      .filter((line) => isAbout(field, line))
      .map((line) => line.replace(`"${field.key}"`, () => field.label))
      .join("\n");
  const otherProblems = (): string =>
    lines()
      .filter((line) => !props.fields.some((field) => isAbout(field, line)))
      .join("\n");
  const status = (): string => {
    if (problem()) return "Not saved yet.";
    return saved() ? "Saved." : "A change is saved when you leave its field.";
  };

  return (
    <>
      <For each={edits}>
        {({ field, draft }) => (
          <SettingField
            field={field}
            value={savedValue(field)}
            draft={draft}
            problem={problemWith(field)}
            onSave={() => save(draft)}
          />
        )}
      </For>
      <ErrorText message={otherProblems()} />
      <p role="status" class="text-muted-foreground text-xs in-[fieldset:disabled]:hidden">
        {status()}
      </p>
    </>
  );
}

function JsonBox(props: EditorProps & { hasSecret: boolean }): JSX.Element {
  const draft = props.form.field("text", () => JSON.stringify(props.values, null, 2), {
    inMemory: () => props.hasSecret,
  });
  const [mistake, setMistake] = createSignal<string>();
  const submit = async (): Promise<void> => {
    try {
      const values: unknown = JSON.parse(draft.get().trim() || "{}");
      if (!isJsonObject(values)) throw new Error("Put them between { and }.");
      setMistake();
      const deletions = Object.fromEntries(Object.keys(props.values).map((key) => [key, null]));
      await draft.save(() => props.save({ ...deletions, ...values }));
    } catch (error) {
      setMistake(`The settings must be a JSON object. ${messageOf(error)}`);
    }
  };
  return (
    <>
      <textarea
        aria-label="Settings as JSON"
        class="field font-mono text-xs"
        rows={10}
        spellcheck={false}
        autocapitalize="off"
        value={draft.get()}
        onInput={(event) => draft.set(event.currentTarget.value)}
      />
      <ErrorText message={draft.isChanged() ? (mistake() ?? props.problem) : undefined} />
      <DraftNote label="settings" draft={draft} />
      <div class="flex items-center gap-3 in-[fieldset:disabled]:hidden">
        <p class="flex-1 text-muted-foreground text-xs">
          A key that is left out takes its default. A saved secret shows as dots: leave them to keep it.
        </p>
        <Button disabled={!draft.isChanged()} onClick={draft.discard}>
          Cancel
        </Button>
        <Button disabled={!draft.isChanged()} onClick={submit}>
          Save
        </Button>
      </div>
    </>
  );
}
