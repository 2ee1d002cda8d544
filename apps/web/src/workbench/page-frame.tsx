import X from "lucide-solid/icons/x";
import { children, type JSX, onCleanup, type ParentProps, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import { IconButton } from "../ui/button.tsx";
import { type FramedPage, setShownPages, useClosePage } from "./framed-pages.ts";
import { isOpen } from "./layout.ts";
import { Part } from "./parts.tsx";
import { TitleBar } from "./title-bar.tsx";

interface PageFrameProps extends ParentProps, FramedPage {
  label: string;
}

/** What Settings and Usage open in: the page, with its list of sections beside it. */
export function PageFrame(props: PageFrameProps): JSX.Element {
  const close = useClosePage();
  // Made once and moved, so that the page keeps its state whoever draws the frame.
  const body = children(() => props.children);

  const Header = (): JSX.Element => (
    <TitleBar title={props.label}>
      <IconButton icon={X} label={`Close ${props.label}`} onClick={close} />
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

function Column(props: ParentProps<{ header: JSX.Element }>): JSX.Element {
  return (
    <div class="flex h-full min-h-0 min-w-0 flex-1 flex-col">
      {props.header}
      <div class="flex min-h-0 flex-1">{props.children}</div>
    </div>
  );
}
