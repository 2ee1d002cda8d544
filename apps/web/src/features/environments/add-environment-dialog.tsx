import { parsePairingLink } from "@trestle/protocol/pairing-link";
import { type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { CommandLine } from "../../ui/copy.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { TextField } from "../../ui/text-field.tsx";
import { addEnvironment } from "./adding.ts";

interface Props {
  link?: string;
  /** Where an environment that is paired again was reached before. */
  address?: string;
}

/** Nothing is sent to the other bridge until the form is submitted. */
export default function AddEnvironmentDialog(props: Props): JSX.Element {
  const form = useEnvironment().drafts.about("environment", "new", props.address ?? "");
  // A pairing link is a key to its machine.
  const { get: text, set: setText } = form.field("link", "", { inMemory: () => true });
  const { get: corrected, set: setCorrected } = form.field("address", props.address);
  const { get: name, set: setName } = form.field("name", "");
  const enterLink = (link: string): void => {
    setText(link);
    setCorrected(props.address);
  };
  if (props.link) enterLink(props.link);
  const link = (): ReturnType<typeof parsePairingLink> => parsePairingLink(text());
  const address = (): string => corrected() ?? link()?.address ?? "";
  const add = async (): Promise<void> => {
    const code = link()?.code;
    if (!code) throw new Error('That is not a pairing link. One ends in "#pair=" and a code.');
    await addEnvironment(address(), code, name());
  };
  return (
    <FormDialog
      title={props.address ? "Pair again" : "Add an environment"}
      class="max-w-lg"
      submitLabel="Connect"
      disabled={text().trim() === ""}
      drafts={form}
      onSubmit={add}
    >
      <p class="text-muted-foreground">Run this on the other machine, and paste the link that it prints.</p>
      <CommandLine command="trestle pair" />
      <TextField
        label="Pairing link"
        autofocus
        spellcheck={false}
        placeholder="https://…/#pair=…"
        value={text()}
        onChange={enterLink}
      />
      <Show when={link()}>
        <TextField
          label="Address"
          hint="Where this browser reaches it. Change it if a tunnel gives it another port."
          spellcheck={false}
          value={address()}
          onChange={setCorrected}
        />
        <TextField
          label="Name"
          placeholder="Its own name"
          maxLength={100}
          value={name()}
          onChange={setName}
        />
      </Show>
    </FormDialog>
  );
}
