import type { ListeningPort } from "@trestle/protocol/preview";
import ExternalLink from "lucide-solid/icons/external-link";
import Pointer from "lucide-solid/icons/mouse-pointer-click";
import RotateCw from "lucide-solid/icons/rotate-cw";
import Server from "lucide-solid/icons/server";
import Smartphone from "lucide-solid/icons/smartphone";
import Users from "lucide-solid/icons/users";
import { createSignal, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { IconButton } from "../../ui/button.tsx";
import { Menu, type MenuAction } from "../../ui/menu.tsx";
import { attempt } from "../../ui/toasts.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { useThread } from "../../workbench/thread-context.ts";
import { WidenButton } from "../../workbench/widen-button.tsx";
import { parseAddress } from "./page-text.ts";
import type { Preview } from "./preview.ts";

const PRESSED = "aria-pressed:bg-info/12 aria-pressed:text-info-foreground";

export const portLabel = ({ port, program }: ListeningPort): string => `Port ${port} · ${program}`;

export function PreviewBar(props: {
  preview: Preview;
  narrow: boolean;
  onNarrow(narrow: boolean): void;
}): JSX.Element {
  const { api, isOwner } = useEnvironment();
  const { thread } = useThread();
  const { page, set, address, go, newLink } = props.preview;
  const [typed, setTyped] = createSignal<string>();
  const visit = (work: () => Promise<unknown>): Promise<boolean> => attempt("Could not open that", work);

  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    void visit(async () => {
      const { path, port } = parseAddress(typed() ?? address());
      if (!port && !thread.preview)
        throw new Error("Type the port that the server listens on, such as 3000.");
      await go(path, port);
      setTyped();
    });
  };
  const openTab = (): Promise<boolean> => {
    // Opened at once, since a browser blocks a window that comes after a wait.
    const tab = window.open();
    return visit(async () => {
      if (!tab) throw new Error("The browser blocked the new tab. Allow pop-ups for Trestle.");
      tab.opener = null;
      try {
        tab.location.replace(await newLink());
      } catch (error) {
        tab.close();
        throw error;
      }
    });
  };
  const sharing = (port: number, shared: boolean): MenuAction => {
    const change = (): Promise<void> =>
      api.preview.share.mutate({ threadId: thread.id, port, shared: !shared });
    const ask = (): void =>
      openDialog(() => import("../../ui/confirm-dialog.tsx"), {
        title: `Share port ${port} with this thread's guests?`,
        text: "They can then do all that the server allows. A dev server may also hand out files that git ignores.",
        submitLabel: "Share",
        onConfirm: change,
      });
    return shared
      ? {
          label: "Stop sharing with guests",
          icon: Users,
          run: () => attempt("Could not stop sharing", change),
        }
      : { label: "Share with guests…", icon: Users, run: ask };
  };
  const actions = (): MenuAction[] => [
    ...(page.server?.offered ?? []).map((each) => ({
      label: portLabel(each),
      icon: Server,
      run: () => visit(() => go("/", each.port)),
    })),
    ...(isOwner && thread.preview ? [sharing(thread.preview.port, thread.preview.shared)] : []),
  ];

  return (
    <div class="above-toasts flex flex-none items-center gap-0.5 border-b p-1">
      <IconButton
        icon={RotateCw}
        label="Reload the page"
        disabled={!page.link && !page.problem}
        onClick={() => go(page.path)}
      />
      <form class="min-w-0 flex-1" onSubmit={submit}>
        <input
          aria-label="Address"
          placeholder="A port, such as 3000"
          spellcheck={false}
          autocapitalize="off"
          enterkeyhint="go"
          class="field h-7 min-h-0 py-0 font-mono text-xs pointer-coarse:text-[16px]"
          value={typed() ?? address()}
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
          onKeyDown={({ key }) => key === "Escape" && setTyped()}
        />
      </form>
      <Show when={isOwner && thread.preview?.shared}>
        <Users role="img" aria-label="Shared with guests" class="mx-1 text-info-foreground" />
      </Show>
      <Show when={isOwner && thread.status === "active"}>
        <IconButton
          icon={Pointer}
          label="Point at an element"
          class={PRESSED}
          disabled={!page.isInspected}
          aria-pressed={page.pointing}
          onClick={() => set({ pointing: !page.pointing })}
          onKeyDown={({ key }) => key === "Escape" && set({ pointing: false })}
        />
      </Show>
      <IconButton
        icon={Smartphone}
        label="Phone width"
        class={`max-md:hidden ${PRESSED}`}
        aria-pressed={props.narrow}
        onClick={() => props.onNarrow(!props.narrow)}
      />
      <IconButton icon={ExternalLink} label="Open in a tab" disabled={!page.link} onClick={openTab} />
      <Show when={actions().length > 0}>
        <Menu label="Preview actions" actions={actions()} />
      </Show>
      <WidenButton />
    </div>
  );
}
