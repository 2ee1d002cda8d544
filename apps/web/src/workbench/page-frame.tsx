import { useLocation, useNavigate } from "@solidjs/router";
import X from "lucide-solid/icons/x";
import {
  type Component,
  children,
  createEffect,
  createSignal,
  type JSX,
  onCleanup,
  type ParentProps,
  Show,
} from "solid-js";
import { Dynamic } from "solid-js/web";
import { BASE_PATH } from "../client/base-path.ts";
import { IconButton } from "../ui/button.tsx";
import { isOpen } from "./layout.ts";
import { Part } from "./parts.tsx";
import { TitleBar } from "./title-bar.tsx";

const PAGE_KINDS = ["settings", "usage"] as const;

interface PageFrameProps extends ParentProps {
  /** The first part of its route. */
  kind: (typeof PAGE_KINDS)[number];
  label: string;
  nav?: Component;
}

let lastPath = "/";

export const returnPath = (): string => lastPath;

type ShownPage = Pick<PageFrameProps, "kind" | "nav">;

const [shownPages, setShownPages] = createSignal<ShownPage[]>([]);

/** The page that a plugin shows in the thread's place, which leaves its list of sections to the sidebar. */
export const shownPage = (): ShownPage | undefined => shownPages().at(-1);

/** Remembers where the user was before a framed page, such as Settings, opened. */
export function trackReturnPath(): void {
  const location = useLocation();
  createEffect(() => {
    const path = location.pathname.slice(BASE_PATH.length) || "/";
    if (![...PAGE_KINDS, "plugins"].some((kind) => path.startsWith(`/${kind}`))) lastPath = path;
  });
}

export function useClosePage(): () => void {
  const navigate = useNavigate();
  return () => navigate(lastPath);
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
