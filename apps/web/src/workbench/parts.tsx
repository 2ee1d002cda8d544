import type { ThreadBadge } from "@trestle/protocol/plugin-requests";
import type { Thread } from "@trestle/protocol/thread";
import type { ButtonContext, Mention, PartName } from "@trestle/protocol/web-half";
import {
  type Accessor,
  type Component,
  createMemo,
  createSignal,
  type JSX,
  onCleanup,
  type ParentProps,
  Show,
  untrack,
} from "solid-js";
import { Dynamic } from "solid-js/web";
import type { Environment } from "../client/environment.ts";
import type { MenuAction } from "../ui/menu.tsx";

/** A plugin's drawing takes a round trip to its frame. Ours stays out of sight that long, so that it never flashes. */
const PATIENCE_MS = 150;

export interface PartProps {
  name: PartName;
  /** The app's own controls, for a plugin to arrange. Each may be drawn anywhere, or not at all. */
  pieces: { original: Component } & Record<string, Component | null>;
  data?: Record<string, string | null>;
  onClose?(): void;
}

/** Draws a part a plugin's way. The result is undefined until it is ready, and null once it has failed. */
export type PartDrawer = (props: PartProps) => Accessor<HTMLElement | null | undefined>;

/** A place where web halves' buttons, links and sections stand. */
export interface AdditionsProps {
  place: "message" | "header" | "composer" | "pages" | "sections";
  /** Read when a button is pressed. */
  context?: ButtonContext;
  /** Takes the text that a button's plugin returns. */
  onText?(text: string): void;
}

/** Its children are the app's own drawing. */
export type Redrawing = Component<ParentProps<{ data: Record<string, string | null> }>>;

/** What web halves do to the whole window. Their code is loaded only while one is on. */
interface Influence {
  drawerOf(part: PartName): PartDrawer | undefined;
  collapsesComposer(): boolean;
  Additions: Component<AdditionsProps>;
  Page: Component<ParentProps<{ pluginId: string; name: string }>>;
  badges(environment: Environment, threadId: string): (ThreadBadge & { name: string })[];
  menuItems(environment: Environment, thread: Thread): MenuAction[];
  mentions(environment: Environment): Mention[];
  /** For a code block by its language, or a tool call by its title. */
  redrawing(environment: Environment, kind: "code" | "tool", name: string): Redrawing | undefined;
}

export const [influence, setInfluence] = createSignal<Influence>();

export function Additions(props: AdditionsProps): JSX.Element {
  return <Dynamic component={influence()?.Additions} {...props} />;
}

/** One of the parts that `ui.replace` can redraw. */
export function Part(props: PartProps): JSX.Element {
  const drawer = createMemo(() => influence()?.drawerOf(props.name));
  const drawing = createMemo(() => {
    const draw = drawer();
    return untrack(() => draw?.(props));
  });
  const [isPatient, setPatient] = createSignal(drawer() !== undefined);
  const timer = setTimeout(() => setPatient(false), PATIENCE_MS);
  onCleanup(() => clearTimeout(timer));
  return (
    <Show
      when={drawing()?.()}
      keyed
      fallback={
        <div class="contents" classList={{ invisible: isPatient() }}>
          <Dynamic component={props.pieces.original} />
        </div>
      }
    >
      {(element) => element}
    </Show>
  );
}
