import type { Host, SidebarRow } from "@trestle/plugin-sdk/sidecar-ui";
import type { Step } from "@trestle/protocol/planeai-frame";
import { lastOnWindow } from "../common/keys.ts";
import type { App } from "./host.ts";

/** The part of the sidebar's keyboard order that is in this frame. Past either end, the app takes over. */
export function createRows(app: App): { sidebar: Host["sidebar"]; enter(step: Step): void } {
  let rows: SidebarRow[] = [];
  let activeId: string | undefined;
  const handled = new WeakSet<KeyboardEvent>();
  const active = (): SidebarRow | undefined => rows.find(({ id }) => id === activeId);

  const select = (id: string | undefined): void => {
    if (id === activeId) return;
    const left = active();
    activeId = id;
    left?.onFocus?.(false);
    active()?.onFocus?.(true);
  };
  const enter = (step: Step): void => select(rows.at(step > 0 ? 0 : -1)?.id);
  const move = (step: Step): void => {
    const from = active();
    const next = from && rows[rows.indexOf(from) + step];
    if (next) select(next.id);
    else if (!from && rows.length > 0) enter(step);
    else void app.leaveRows(step);
  };
  const actions: [keys: string[], act: () => void][] = [
    [["ArrowDown", "j"], () => move(1)],
    [["ArrowUp", "k"], () => move(-1)],
    [["ArrowLeft", "h"], () => active()?.onCollapse?.()],
    [["ArrowRight", "l"], () => active()?.onExpand?.()],
    [["Enter"], () => active()?.onSelect?.()],
  ];

  const handleKeydown = (event: KeyboardEvent): void => {
    const [target] = event.composedPath();
    const typing = target instanceof Element && target.matches(":read-write, select");
    if (handled.has(event) || typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const [, act] = actions.find(([keys]) => keys.includes(event.key)) ?? [];
    if (!act || (event.key === "Enter" && !active())) return;
    handled.add(event);
    event.preventDefault();
    act();
  };
  // With focus on the frame itself, the key passes none of the plugin's elements.
  lastOnWindow("keydown", (event) => {
    if (rows.length > 0 && event.target === document.body && !event.defaultPrevented) handleKeydown(event);
  });
  addEventListener("blur", () => select(undefined));

  const groups = new Set<SidebarRow[]>();
  const gather = (): void => {
    // Of two rows with one id, the later counts.
    const latest = [...new Map([...groups].flat().map((row) => [row.id, row])).values()];
    if (latest.length > 0 !== rows.length > 0) void app.setHasRows(latest.length > 0);
    rows = latest;
  };
  const register = (given: SidebarRow[]): (() => void) => {
    const own = [...given];
    groups.add(own);
    gather();
    return () => void (groups.delete(own) && gather());
  };
  return { sidebar: { register, select, handleKeydown }, enter };
}
