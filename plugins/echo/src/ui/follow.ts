import type { ProviderContext } from "@trestle/plugin-sdk/sidecar-ui";
import type { Entry, Event, Page } from "../model.ts";

/**
 * Shows each of a session's events once, in order, for as long as the frame lives. It subscribes first, so that
 * nothing falls between the last page and the first live event.
 */
export async function follow(
  { host, session }: ProviderContext,
  show: (entry: Entry) => void,
): Promise<void> {
  let last = 0;
  let early: Event[] | null = [];
  const take = ({ seq, payload }: Event): void => {
    if (seq <= last) return;
    last = seq;
    show(payload);
  };
  host.session.onEvent<Entry>((event) => (early ? early.push(event) : take(event)));

  for (let more = true; more; ) {
    const page = await host.call<Page>("transcript", { session_id: session.id, after: last });
    page.events.forEach(take);
    more = page.more;
  }
  early.forEach(take);
  early = null;
}
