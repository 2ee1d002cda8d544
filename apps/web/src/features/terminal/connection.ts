import { TERMINAL_LIMITS } from "@trestle/protocol/limits";
import type { Terminal, TerminalEvent } from "@trestle/protocol/terminal";
import { createEffect, onCleanup } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { URGENT } from "../../client/urgent-link.ts";
import { attempt, toast } from "../../ui/toasts.tsx";
import type { Emulator } from "./emulator.ts";

const RESIZE_DELAY_MS = 50;

/**
 * Joins an emulator to a terminal while the calling component lives. The terminal has one size, which every
 * window draws. It is that of the owner's window that last showed, resized or focused it.
 */
export function connectEmulator(emulator: Emulator, terminal: Terminal): { claimSize(): void } {
  const { api, isOwner, state } = useEnvironment();
  const target = { threadId: terminal.threadId, id: terminal.id };
  const isRunning = (): boolean => terminal.state === "running";
  // If one of these fails, the connection has dropped, and the next one starts from a whole screen.
  const ignore = (): void => {};

  const claimSize = (): void => {
    const look = emulator.look();
    if (!look) return;
    if (!isRunning()) emulator.draw({ type: "resize", ...look }, ignore);
    else if (isOwner && !document.hidden) api.terminals.show.mutate({ ...target, look }).catch(ignore);
  };

  const onData = (event: TerminalEvent): void => {
    const receipt = event.type === "resize" ? undefined : event.receipt;
    emulator.draw(
      event,
      () => receipt && api.terminals.acknowledge.query({ ...target, receipt }).catch(ignore),
    );
    if (event.type === "screen" && !isRunning()) claimSize();
  };
  const onError = (error: { message: string; data?: { code: string } | null }): void => {
    if (error.data && error.data.code !== "NOT_FOUND")
      toast({ tone: "error", title: "Could not show the terminal", description: error.message });
  };
  createEffect(() => {
    if (state() === "online")
      onCleanup(api.terminals.follow.subscribe(target, { onData, onError }).unsubscribe);
  });

  emulator.onInput((data) =>
    attempt("Not typed into the terminal", () => {
      const { inputCharacters } = TERMINAL_LIMITS;
      if (data.length <= inputCharacters) return api.terminals.type.mutate({ ...target, data }, URGENT);
      throw new Error(`A terminal takes at most ${inputCharacters.toLocaleString("en")} characters at once.`);
    }),
  );
  createEffect(() => emulator.setReadOnly(!isOwner || !isRunning()));
  createEffect(() => state() === "online" && terminal.pid && claimSize());

  let timer: ReturnType<typeof setTimeout> | undefined;
  const claimSoon = (): void => {
    clearTimeout(timer);
    timer = setTimeout(claimSize, RESIZE_DELAY_MS);
  };
  void emulator.settled.then(claimSoon);
  const observer = new ResizeObserver(claimSoon);
  observer.observe(emulator.frame, { box: "border-box" });
  emulator.frame.addEventListener("focusin", claimSoon);
  document.addEventListener("visibilitychange", claimSoon);
  onCleanup(() => {
    clearTimeout(timer);
    observer.disconnect();
    document.removeEventListener("visibilitychange", claimSoon);
  });
  return { claimSize };
}
