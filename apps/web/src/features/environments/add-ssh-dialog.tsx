import { messageOf } from "@trestle/protocol/refusal";
import { createSignal, For, type JSX, onCleanup, Show, useContext } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { tunnels } from "../../client/environments.ts";
import { createQuery } from "../../client/query.tsx";
import { Button } from "../../ui/button.tsx";
import { CloseDialog } from "../../ui/close-dialog.ts";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorText } from "../../ui/states.tsx";
import { TextField } from "../../ui/text-field.tsx";
import { attempt, toast } from "../../ui/toasts.tsx";
import { SshProgress } from "./ssh-progress.tsx";

const MOST_OFFERED = 12;

const hostIn = (destination: string): string =>
  destination
    .trim()
    .replace(/^.*@|^ssh(:\/\/|\s+)|:\d+$/g, "")
    .replace(/[^\w.-]/g, "")
    .slice(0, 40);

/** Closing it gives up, unless the user has agreed to install by then. */
export default function AddSshDialog(): JSX.Element {
  const { api, drafts, name: mainName } = useEnvironment();
  const close = useContext(CloseDialog);
  const form = drafts.about("environment", "new", "ssh");
  const [destination, name] = [form.field("destination", ""), form.field("name", "")];
  const hosts = createQuery(() => api.ssh.hosts.query());
  const offered = (): string[] =>
    (hosts.value() ?? [])
      .filter((host) => host.includes(destination.get().trim()) && host !== destination.get().trim())
      .filter(
        (host) =>
          !tunnels()
            ?.rows()
            .some((row) => row.destination === host),
      )
      .slice(0, MOST_OFFERED);
  const [adding, setAdding] = createSignal<string>();
  const [problem, setProblem] = createSignal<string>();
  const state = (): string | undefined => tunnels()?.find(adding() ?? "")?.state;
  let [isShown, isGivenUp] = [true, false];
  const giveUp = (): void => {
    const pending = adding();
    isGivenUp = true;
    if (pending) api.ssh.cancel.mutate({ name: pending }).catch(() => {});
  };
  onCleanup(() => {
    isShown = false;
    if (state() !== "installing") giveUp();
  });

  const add = async (): Promise<void> => {
    const chosen = name.get().trim() || hostIn(destination.get());
    setProblem();
    setAdding(chosen);
    const failure = await api.ssh.add
      .mutate({ name: chosen, destination: destination.get().replace(/^\s*ssh\s+/, ""), canAnswer: true })
      .then(() => undefined, messageOf);
    setAdding();
    setProblem(failure);
    if (failure && !isShown && !isGivenUp)
      toast({ tone: "error", title: `${chosen} was not added`, description: failure });
    if (failure) return;
    form.discard();
    if (isShown) close();
    toast({
      title: `${chosen} is connected`,
      description: "Choose it on the home page to start a thread there.",
    });
  };
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const pending = adding();
    if (!pending) void add();
    else void attempt("Could not go on", () => api.ssh.confirm.mutate({ name: pending }));
  };

  return (
    <Dialog title={adding() ? `Add ${adding()}` : "Add a machine by SSH"} class="max-w-xl">
      <form class="flex min-h-0 flex-col" onSubmit={submit} onInput={() => setProblem()}>
        <div class="flex min-h-0 flex-col gap-3 overflow-y-auto px-4 py-2">
          <Show when={!adding()} fallback={<SshProgress name={adding() ?? ""} />}>
            <p class="text-muted-foreground">
              Trestle signs in from {mainName()} with your own SSH, and says what it would install before it
              does.
            </p>
            <TextField
              label="SSH destination"
              autofocus
              spellcheck={false}
              placeholder="A host from your SSH config, or user@host"
              value={destination.get()}
              onChange={destination.set}
            />
            <Show when={offered().length > 0}>
              <ul aria-label="Hosts in your SSH config" class="flex flex-wrap gap-1.5">
                <For each={offered()}>
                  {(host) => (
                    <li>
                      <Button size="sm" onClick={() => destination.set(host)}>
                        {host}
                      </Button>
                    </li>
                  )}
                </For>
              </ul>
            </Show>
            <TextField
              label="Name"
              placeholder={hostIn(destination.get())}
              maxLength={40}
              value={name.get()}
              onChange={name.set}
            />
            <ErrorText message={problem()} />
          </Show>
        </div>
        <footer class="flex justify-end gap-2 px-4 pt-2 pb-4">
          <Button onClick={() => [giveUp(), form.discard(), close()]}>Cancel</Button>
          <Button
            type="submit"
            variant="default"
            consequential={state() === "confirming" ? "install" : "connect"}
            disabled={adding() ? state() !== "confirming" : destination.get().trim() === ""}
          >
            {state() === "confirming" || state() === "installing" ? "Install" : "Connect"}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}
