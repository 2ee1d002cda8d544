import { messageOf } from "@trestle/protocol/refusal";
import { createSignal, type JSX, Show } from "solid-js";
import { MAIN_URL } from "../../client/base-path.ts";
import { type Credential, pair, pairingCodeIn } from "../../client/pairing.ts";
import { Button } from "../../ui/button.tsx";
import { CommandLine } from "../../ui/copy.tsx";
import logo from "../../ui/icon.svg";
import { ErrorText } from "../../ui/states.tsx";
import { TextField } from "../../ui/text-field.tsx";

export default function PairScreen(props: {
  problem?: string;
  hasOtherAccess?: boolean;
  onPaired(credential: Credential): void;
}): JSX.Element {
  const [link, setLink] = createSignal("");
  const [problem, setProblem] = createSignal(props.problem);
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const code = pairingCodeIn(link());
    if (code) pair(MAIN_URL, code).then(props.onPaired, (error: unknown) => setProblem(messageOf(error)));
    else setProblem('That is not a pairing link. One ends in "#pair=" and a code.');
  };
  return (
    <main class="grid h-full place-items-center overflow-y-auto p-6">
      <form class="flex w-full max-w-sm flex-col gap-4" onSubmit={submit}>
        <img src={logo} alt="" class="size-9" />
        <div>
          <h1 class="font-semibold text-lg">Pair this browser</h1>
          <p class="text-muted-foreground">
            Trestle lets a browser in through a one-time link. Make one on the machine where it runs, or ask
            its owner for one.
          </p>
        </div>
        <div class="flex flex-col gap-1">
          <CommandLine command="trestle pair" />
          <p class="text-muted-foreground text-xs">
            In a clone of Trestle, run <code>npm start -- pair</code>.
          </p>
        </div>
        <TextField
          label="Pairing link"
          placeholder={`${MAIN_URL}/#pair=…`}
          value={link()}
          onChange={setLink}
        />
        <ErrorText message={problem()} />
        <Button type="submit" variant="default" class="h-8">
          Pair
        </Button>
        <Show when={props.hasOtherAccess}>
          <Button class="h-8" onClick={() => location.assign(`${MAIN_URL}/`)}>
            Go back to what was shared with you
          </Button>
        </Show>
      </form>
    </main>
  );
}
