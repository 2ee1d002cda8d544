import type { Terminal, TerminalPlace } from "@trestle/protocol/terminal";
import { type Accessor, batch, createSignal, onCleanup } from "solid-js";
import { createStore, reconcile, unwrap } from "solid-js/store";
import { browserStore } from "../client/browser-store.ts";
import type { Environment } from "../client/environment.ts";
import { isNarrow, isTouch } from "../ui/media.ts";
import { attempt } from "../ui/toasts.tsx";
import { closeSheet } from "./layout.ts";
import { showPanel } from "./panel-registry.ts";

export const TERMINAL_PANEL = "terminal";

/** What this browser remembers of a thread's terminals. Each place has the id of its chosen tab. */
interface Arrangement extends Partial<Record<TerminalPlace, string>> {
  drawerHidden?: boolean;
}

/** The terminals of the thread on screen, and which of them show. */
export interface ThreadTerminals {
  /** False until the bridge has answered. */
  known: Accessor<boolean>;
  all: Terminal[];
  tabs(place: TerminalPlace): Terminal[];
  chosen(place: TerminalPlace): Terminal | undefined;
  drawerOpen(): boolean;
  hideDrawer(): void;
  /** Brings a tab into view. `focus` gives it the keyboard too. */
  reveal(terminal: Pick<Terminal, "id" | "place">, options?: { focus: boolean }): void;
  /** True once for the terminal that was last revealed with `focus`. */
  takeFocus(id: string): boolean;
  openShell(place: TerminalPlace): Promise<boolean>;
}

/** A setup that has succeeded leaves nothing to look at. */
const hasSetUp = ({ purpose, exitCode }: Terminal): boolean => purpose === "setup" && exitCode === 0;

export function createThreadTerminals(environment: Environment, threadId: string): ThreadTerminals {
  const { api } = environment;
  const key = [environment.id, "terminals", threadId];
  const [all, setAll] = createStore<Terminal[]>([]);
  const [known, setKnown] = createSignal(false);
  const [arrangement, setArrangement] = createStore<Arrangement>({});
  const [restored, setRestored] = createSignal(false);
  const [wantsFocus, setWantsFocus] = createSignal<string>();
  // On a phone the drawer takes most of the screen, so there it shows only when asked for, and is not remembered.
  const [askedFor, setAskedFor] = createSignal(false);
  const isWanted = (): boolean => askedFor() || !(isNarrow() || isTouch());

  void browserStore.get<Arrangement>(key).then((saved) => {
    setArrangement({ ...saved, ...unwrap(arrangement) });
    setRestored(true);
  });
  const arrange = (change: Arrangement): void => {
    setArrangement(change);
    browserStore.remember(key, unwrap(arrangement));
  };

  const choose = ({ id, place }: Pick<Terminal, "id" | "place">): void => {
    if (place === "drawer") arrange({ drawer: id, drawerHidden: false });
    if (place === "panel") arrange({ panel: id });
  };

  const reveal: ThreadTerminals["reveal"] = ({ id, place }, options) => {
    choose({ id, place });
    if (place === "drawer") setAskedFor(true);
    if (!options?.focus) return;
    if (place === "panel") showPanel(TERMINAL_PANEL);
    else closeSheet();
    setWantsFocus(id);
  };

  const onData = (latest: Terminal[]): void =>
    batch(() => {
      // What Trestle starts in a tab is there to be seen. A shell shows only in the window that asked for it.
      const started = latest.filter(
        ({ purpose, pid }) => known() && purpose !== "shell" && !all.some((old) => old.pid === pid),
      );
      if (
        latest.some(
          (terminal) =>
            hasSetUp(terminal) && all.some(({ id, state }) => id === terminal.id && state === "running"),
        ) &&
        latest.filter(({ place }) => place === "drawer").length === 1
      )
        setAskedFor(false);
      setAll(reconcile(latest));
      setKnown(true);
      for (const terminal of started) choose(terminal);
    });
  onCleanup(api.terminals.watch.subscribe({ threadId }, { onData }).unsubscribe);

  const tabs = (place: TerminalPlace): Terminal[] => all.filter((terminal) => terminal.place === place);
  return {
    known,
    all,
    tabs,
    chosen: (place) => tabs(place).find(({ id }) => id === arrangement[place]) ?? tabs(place).at(-1),
    drawerOpen: () =>
      restored() &&
      isWanted() &&
      !arrangement.drawerHidden &&
      tabs("drawer").some((tab) => askedFor() || !hasSetUp(tab)),
    hideDrawer() {
      setAskedFor(false);
      arrange({ drawerHidden: true });
    },
    reveal,
    takeFocus(id) {
      if (wantsFocus() !== id) return false;
      setWantsFocus();
      return true;
    },
    openShell: (place) =>
      attempt("Could not open a terminal", async () =>
        reveal(await api.terminals.open.mutate({ threadId, place }), { focus: true }),
      ),
  };
}
