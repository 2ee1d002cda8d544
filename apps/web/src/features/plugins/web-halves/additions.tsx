// What the app draws for web halves in its own views.
import { A } from "@solidjs/router";
import type { Thread } from "@trestle/protocol/thread";
import { type ButtonContext, blockName, type OfferedButton } from "@trestle/protocol/web-half";
import Puzzle from "lucide-solid/icons/puzzle";
import { For, type JSX } from "solid-js";
import { useEnvironment } from "../../../client/context.ts";
import type { Environment } from "../../../client/environment.ts";
import { Button } from "../../../ui/button.tsx";
import type { MenuAction } from "../../../ui/menu.tsx";
import { attempt } from "../../../ui/toasts.tsx";
import { closeSheet } from "../../../workbench/layout.ts";
import type { AdditionsProps, Redrawing } from "../../../workbench/parts.tsx";
import { Block, Contained } from "./block.tsx";
import { pagePath } from "./page.tsx";
import { halvesIn, leadingHalves, mayReadThreads, type RunningHalf } from "./state.ts";

const MOST_TEXT = 100_000;

function press(
  half: RunningHalf,
  { id, label }: OfferedButton,
  context: ButtonContext,
  onText?: (text: string) => void,
): void {
  void attempt(`${half.plugin.name}: ${label} failed`, async () => {
    const text = await half.press(id, context);
    if (typeof text === "string") onText?.(text.slice(0, MOST_TEXT));
  });
}

export function menuItems(environment: Environment, { id: threadId, projectId }: Thread): MenuAction[] {
  return halvesIn(environment).flatMap((half) =>
    half.offer.buttons
      // A narrow title bar has no room for all of its buttons.
      .filter(({ place }) => place === "menu" || place === "header")
      .map((item) => ({
        label: item.label,
        icon: Puzzle,
        run: () => press(half, item, { threadId, projectId }),
      })),
  );
}

export function Additions(props: AdditionsProps): JSX.Element {
  if (props.place === "pages") return <For each={leadingHalves()}>{(half) => <PageLinks half={half} />}</For>;
  if (props.place === "sections")
    return <For each={leadingHalves()}>{(half) => <Sections half={half} />}</For>;
  const environment = useEnvironment();
  const belongs = ({ place, role }: OfferedButton): boolean =>
    place === props.place && (!role || role === props.context?.role);
  return (
    <For each={halvesIn(environment)}>
      {(half) => (
        <For each={half.offer.buttons.filter(belongs)}>
          {(button) => (
            <Button
              variant="ghost-muted"
              size="sm"
              title={`From ${half.plugin.name}`}
              onClick={() => press(half, button, { ...props.context }, props.onText)}
            >
              {button.label}
            </Button>
          )}
        </For>
      )}
    </For>
  );
}

function PageLinks(props: { half: RunningHalf }): JSX.Element {
  return (
    <For each={props.half.offer.pages}>
      {(page) => (
        <A
          href={pagePath(props.half, page.name)}
          class="flex h-7 items-center gap-2 rounded-md px-2 pointer-coarse:h-10 hover:bg-sidebar-hover"
          activeClass="bg-sidebar-selected!"
          onClick={closeSheet}
        >
          <Puzzle class="text-sidebar-muted" />
          <span class="truncate">{page.title}</span>
        </A>
      )}
    </For>
  );
}

function Sections(props: { half: RunningHalf }): JSX.Element {
  const titleOf = (name: string): string | undefined =>
    props.half.offer.sections.find((section) => section.name === name)?.title;
  return (
    <For each={props.half.offer.sections.map(({ name }) => name)}>
      {(name) => (
        <details open class="px-2 pb-1">
          <summary class="cursor-default truncate rounded-sm py-1 text-sidebar-muted text-xs">
            {[...new Set([titleOf(name), props.half.plugin.name])].join(" · ")}
          </summary>
          <div class="max-h-[20dvh] overflow-y-auto">
            <Contained half={props.half} name={blockName("section", name)} data={{}} />
          </div>
        </details>
      )}
    </For>
  );
}

/** The same component for as long as its half runs, so that a block is not drawn anew for every change of an offer. */
const redrawings = new WeakMap<RunningHalf, Map<string, Redrawing>>();

/** Agents put a server's name before a tool's, or after it. */
const namesTool = (title: string, tool: string): boolean =>
  title.split(/[^\w.+#-]+|__/).some((word) => word === tool || word === `trestle_${tool}`);

export function redrawing(
  environment: Environment,
  kind: "code" | "tool",
  name: string,
): Redrawing | undefined {
  for (const half of halvesIn(environment).filter(mayReadThreads)) {
    const { languages, tools } = half.offer;
    const own =
      kind === "code" ? languages.find((each) => each === name) : tools.find((each) => namesTool(name, each));
    if (!own) continue;
    const key = blockName(kind, own);
    const known = redrawings.get(half) ?? new Map<string, Redrawing>();
    const Drawn: Redrawing =
      known.get(key) ?? ((props) => <Block half={half} name={key} hasSource={kind === "code"} {...props} />);
    redrawings.set(half, known.set(key, Drawn));
    return Drawn;
  }
}
