import { type Chord, chordOf, parseChord, writeChord } from "@trestle/protocol/chords";
import { parseWhen } from "@trestle/protocol/when";
import { For, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { TextField } from "../../ui/text-field.tsx";
import { type Binding, IS_APPLE } from "../../workbench/bindings.ts";
import { KEY_CONTEXT } from "../../workbench/key-context.ts";
import { chordLabel, isTypingKey } from "../../workbench/keybindings.ts";
import { conflictsWith, removalOf } from "./binding-edits.ts";

/** Pressed alone, these save, cancel and move on, so that the dialog works without a mouse. */
const DIALOG_KEYS = ["enter", "escape", "tab", "shift+tab"];

interface RecordDialogProps {
  command: string;
  titleOf(id: string): string;
  replacing: Binding | undefined;
}

export default function RecordDialog({ command, titleOf, replacing }: RecordDialogProps): JSX.Element {
  const { api, drafts } = useEnvironment();
  const form = drafts.about("command", command, replacing ? writeChord(replacing.chord, IS_APPLE) : "new");
  const { get: chord, set: setChord } = form.field("chord", replacing?.chord);
  const { get: whenText, set: setWhenText } = form.field("when", replacing?.when ?? "");
  const when = (): string | undefined => whenText().trim() || undefined;

  const label = (): string => {
    const pressed = chord();
    return pressed ? chordLabel(pressed) : "";
  };

  const record = (event: KeyboardEvent): void => {
    const text = writeChord(chordOf(event), IS_APPLE);
    if (DIALOG_KEYS.includes(text)) return;
    event.preventDefault();
    event.stopPropagation();
    // A modifier by itself is no chord.
    setChord(parseChord(text, IS_APPLE) ?? chord());
  };

  const warnings = (pressed: Chord): string[] => [
    ...conflictsWith({ chord: pressed, command, when: when() }).map(
      (other) => `This is also the key of “${titleOf(other.command)}”. The new one will win.`,
    ),
    ...(isTypingKey(pressed) ? ["This key will work only while you are not typing."] : []),
    ...(when()?.match(/[\w.-]+/g) ?? [])
      .filter((name) => !KEY_CONTEXT.has(name) && name !== "true" && name !== "false")
      .map((name) => `Trestle does not know “${name}”, so it counts as false.`),
  ];

  const save = async (): Promise<void> => {
    const pressed = chord();
    if (!pressed) return;
    if (!parseWhen(when() ?? "true"))
      throw new Error("In When, write names joined by !, &&, || and parentheses.");
    const { remove, add } = replacing ? removalOf(replacing) : { remove: [], add: [] };
    const rule = { key: writeChord(pressed, IS_APPLE), command, when: when() };
    await api.keybindings.change.mutate({ remove, add: [...add, rule] });
  };

  return (
    <FormDialog
      title={`Key for “${titleOf(command)}”`}
      submitLabel="Save"
      disabled={!chord()}
      drafts={form}
      onSubmit={save}
    >
      <TextField
        autofocus
        readOnly
        label="Key"
        placeholder="Press the keys…"
        hint="Press the keys together, then Enter to save."
        class="text-center font-medium"
        value={label()}
        on:keydown={record}
      />
      <TextField
        label="When"
        placeholder="Always"
        hint={`Join with !, && and ||: ${[...KEY_CONTEXT.keys()].join(", ")}.`}
        class="font-mono"
        spellcheck={false}
        value={whenText()}
        onChange={setWhenText}
      />
      <div role="status" class="flex flex-col gap-1 text-warning-foreground empty:hidden">
        <Show when={chord()}>
          {(pressed) => <For each={warnings(pressed())}>{(text) => <p>{text}</p>}</For>}
        </Show>
      </div>
    </FormDialog>
  );
}
