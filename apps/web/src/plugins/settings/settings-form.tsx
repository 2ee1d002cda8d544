import { isJsonObject, type JsonObject } from "@trestle/protocol/json";
import type { PluginSettings } from "@trestle/protocol/plugin";
import { messageOf } from "@trestle/protocol/refusal";
import { createMemo, createSignal, For, type JSX, onCleanup, Show } from "solid-js";
import { useEnvironment } from "../../environments/context.ts";
import { Button } from "../../ui/button.tsx";
import { ErrorText, Loading } from "../../ui/states.tsx";
import { type Field, fieldsOf } from "./fields.ts";
import { SettingField } from "./setting-field.tsx";

interface EditorProps {
  values: JsonObject;
  /** Resolves with whether it was saved. */
  save(patch: JsonObject): Promise<boolean>;
  problem: string | undefined;
}

/** The form that a plugin's schema describes, or a JSON box where it cannot be drawn. */
export function PluginSettingsForm(props: { id: string }): JSX.Element {
  const { api, isOwner } = useEnvironment();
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
            fallback={<JsonBox values={current().values} save={save} problem={problem()} />}
          >
            {(drawn) => <Fields fields={drawn()} values={current().values} save={save} problem={problem()} />}
          </Show>
        )}
      </Show>
    </fieldset>
  );
}

function Fields(props: EditorProps & { fields: Field[] }): JSX.Element {
  // Refused edits wait here and go with the next one, since two required fields can only be saved together.
  const [edits, setEdits] = createSignal(new Map<string, unknown>());
  const [saved, setSaved] = createSignal(false);
  const change = async (key: string, value: unknown): Promise<void> => {
    const sent = setEdits((before) => new Map(before).set(key, value));
    setSaved(false);
    if (!(await props.save(Object.fromEntries(sent)))) return;
    setEdits((now) => new Map([...now].filter(([name, edit]) => sent.get(name) !== edit)));
    setSaved(true);
  };
  const valueFor = (key: string): unknown => {
    if (edits().has(key)) return edits().get(key);
    return Object.hasOwn(props.values, key) ? props.values[key] : null;
  };

  const lines = (): string[] => props.problem?.split("\n") ?? [];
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
    if (props.problem) return "Not saved yet.";
    return saved() ? "Saved." : "A change is saved when you leave its field.";
  };

  return (
    <>
      <For each={props.fields}>
        {(field) => (
          <SettingField
            field={field}
            value={valueFor(field.key)}
            problem={problemWith(field)}
            onChange={(value) => void change(field.key, value)}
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

function JsonBox(props: EditorProps): JSX.Element {
  const [draft, setDraft] = createSignal<string>();
  const [mistake, setMistake] = createSignal<string>();
  const submit = async (): Promise<void> => {
    try {
      const values: unknown = JSON.parse(draft()?.trim() || "{}");
      if (!isJsonObject(values)) throw new Error("Put them between { and }.");
      setMistake();
      const deletions = Object.fromEntries(Object.keys(props.values).map((key) => [key, null]));
      if (await props.save({ ...deletions, ...values })) setDraft();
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
        value={draft() ?? JSON.stringify(props.values, null, 2)}
        onInput={(event) => setDraft(event.currentTarget.value)}
      />
      <ErrorText message={mistake() ?? props.problem} />
      <div class="flex items-center gap-3 in-[fieldset:disabled]:hidden">
        <p class="flex-1 text-muted-foreground text-xs">
          A key that is left out takes its default. A saved secret shows as dots: leave them to keep it.
        </p>
        <Button disabled={draft() === undefined} onClick={submit}>
          Save
        </Button>
      </div>
    </>
  );
}
