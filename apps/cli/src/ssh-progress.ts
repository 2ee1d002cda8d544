import type { SshEnvironment } from "@trestle/protocol/ssh";
import type { Api } from "./connection.ts";
import { canAsk, confirm } from "./invocation.ts";
import { printable } from "./output.ts";

/** Joins this terminal to the one in which SSH asks its questions. Returns the way to part them. */
function joinTerminal(api: Api, name: string): () => void {
  let shown = "";
  const type = (text: string): void => void api.ssh.type.mutate({ name, text }).catch(() => {});
  const release = (): void => void process.stdin.off("data", type).setRawMode(false).pause();
  const onData = (screen: string): void => {
    // The far terminal echoes what is typed, unless that is a passphrase.
    if (screen && !shown) process.stdin.setEncoding("utf8").setRawMode(true).on("data", type).resume();
    if (shown && !screen) release();
    process.stderr.write(screen.startsWith(shown) ? screen.slice(shown.length) : screen);
    shown = screen;
  };
  const { unsubscribe } = api.ssh.screen.subscribe({ name }, { onData, onError: () => {} });
  return () => [unsubscribe(), release()];
}

/** Shows the steps of something that an SSH environment is doing, and passes on its questions. */
export async function attend(
  api: Api,
  name: string,
  start: (input: { name: string; canAnswer: boolean }) => Promise<SshEnvironment>,
  isAgreed = true,
): Promise<SshEnvironment> {
  let leaveTerminal: (() => void) | undefined;
  let last = "";
  const decide = async (): Promise<void> => {
    leaveTerminal?.();
    const agrees = isAgreed || !canAsk() || (await confirm("Go on?").catch(() => false));
    await api.ssh[agrees ? "confirm" : "cancel"].mutate({ name });
  };
  const show = ({ state, detail, plan }: SshEnvironment): void => {
    if (canAsk()) leaveTerminal ??= joinTerminal(api, name);
    const text = state === "confirming" ? plan.join("\n") : /ing$/.test(state) && detail && `${detail}…`;
    if (!text || text === last) return;
    last = text;
    process.stderr.write(`${printable(text)}\n`);
    if (state === "confirming") decide().catch(() => {});
  };
  // Only what changes from now on is this command's doing.
  await new Promise((resolve, onError) =>
    api.ssh.watch.subscribe(undefined, {
      onError,
      onData: (update) => {
        resolve(null);
        for (const row of update.type === "changed" ? update.rows : []) if (row.name === name) show(row);
      },
    }),
  );
  return start({ name, canAnswer: canAsk() }).finally(() => leaveTerminal?.());
}
