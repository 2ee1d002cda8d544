import X from "lucide-solid/icons/x";
import { children, type JSX, onCleanup, type ParentProps, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import { IconButton } from "../ui/button.tsx";
import { isDialogOpen } from "./dialog-host.tsx";
import { type FramedPage, hasBackButton, setShownPages, shownPage, useClosePage } from "./framed-pages.ts";
import { isOpen } from "./layout.ts";
import { Part } from "./parts.tsx";
import { TitleBar } from "./title-bar.tsx";

interface PageFrameProps extends ParentProps, FramedPage {
  label: string;
}

/** What Settings and Usage open in: the page, with its list of sections beside it. */
export function PageFrame(props: PageFrameProps): JSX.Element {
  const close = useClosePage();
  leaveOnEscape(close);
  // Made once and moved, so that the page keeps its state whoever draws the frame.
  const body = children(() => props.children);

  const Header = (): JSX.Element => (
    <TitleBar title={props.label}>
      <Show when={!(shownPage() && hasBackButton())}>
        <IconButton icon={X} label={`Close ${props.label}`} onClick={close} />
      </Show>
    </TitleBar>
  );
  const content = (): JSX.Element => (
    <div class="flex min-h-0 min-w-0 flex-1 max-md:flex-col">
      <Dynamic component={props.nav} />
      {body()}
    </div>
  );
  const page = (): JSX.Element => {
    const shown = { kind: props.kind, nav: props.nav };
    setShownPages((all) => [...all, shown]);
    onCleanup(() => setShownPages((all) => all.filter((other) => other !== shown)));
    return (
      <Column header={<Header />}>
        <div class="flex min-h-0 min-w-0 flex-1 max-md:flex-col">
          {/* The sections are left to the sidebar, but only while that can be seen. */}
          <Show when={!isOpen("sidebar")}>
            <Dynamic component={props.nav} />
          </Show>
          {body()}
        </div>
      </Column>
    );
  };
  const original = (): JSX.Element => (
    <Column header={<Header />}>
      <Dynamic component={content} />
    </Column>
  );

  return (
    <Part
      name="app.pageFrame"
      pieces={{ original, content, page, nav: props.nav ?? null }}
      data={{ kind: props.kind, label: props.label }}
      onClose={close}
    />
  );
}

/** Not from a field, a menu or a phone's sidebar, where the key means something else. */
function leaveOnEscape(close: () => void): void {
  const opener = document.activeElement;
  const onKeyDown = (event: KeyboardEvent): void => {
    const { key, target, defaultPrevented, repeat } = event;
    const isTaken =
      target instanceof Element && (!target.isConnected || target.closest(":read-write, select, .popover"));
    if (key === "Escape" && !defaultPrevented && !repeat && !isTaken && !isDialogOpen()) close();
  };
  addEventListener("keydown", onKeyDown);
  onCleanup(() => {
    removeEventListener("keydown", onKeyDown);
    // Unless the page that follows takes the focus itself.
    setTimeout(
      () => document.activeElement === document.body && opener instanceof HTMLElement && opener.focus(),
    );
  });
}

function Column(props: ParentProps<{ header: JSX.Element }>): JSX.Element {
  return (
    <div class="flex h-full min-h-0 min-w-0 flex-1 flex-col">
      {props.header}
      <div class="flex min-h-0 flex-1">{props.children}</div>
    </div>
  );
}
