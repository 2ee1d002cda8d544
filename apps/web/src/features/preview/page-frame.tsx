import { type PageOrder, PageReport } from "@trestle/protocol/preview";
import { createEffect, createSignal, type JSX, onCleanup } from "solid-js";
import { MAIN_URL } from "../../client/base-path.ts";

/** All that a page needs, but for sending the app's own window elsewhere. */
const SANDBOX =
  "allow-scripts allow-same-origin allow-forms allow-modals allow-downloads allow-popups allow-popups-to-escape-sandbox";

const ALLOWED = "clipboard-write *; fullscreen *";

interface Props {
  /** A new link loads the page anew. */
  link: string;
  pointing: boolean;
  narrow: boolean;
  onReport(report: PageReport): void;
}

/** The previewed page. It stands inside an empty page of the app's, since the app's policy allows no other origin's frame. */
export function PageFrame(props: Props): JSX.Element {
  const [holder, setHolder] = createSignal<Document | null>(null);
  createEffect(() => {
    const [outer, { link }] = [holder(), props];
    if (!outer) return;
    const { origin } = new URL(link);
    // A new frame, since giving the old one an address would add to the window's history.
    const frame = Object.assign(outer.createElement("iframe"), {
      title: "Previewed page",
      src: link,
      allow: ALLOWED,
    });
    frame.sandbox.value = SANDBOX;
    frame.style.cssText =
      "position: fixed; inset: 0; width: 100%; height: 100%; border: 0; background: white";
    // On the app's own origin, a page would be the app.
    if (origin !== location.origin) outer.body.append(frame);

    const hear = ({ source, origin: from, data }: MessageEvent): void => {
      const report = source === frame.contentWindow && from === origin && PageReport.safeParse(data).data;
      if (report) props.onReport(report);
    };
    outer.defaultView?.addEventListener("message", hear);
    createEffect((was) => {
      if (props.pointing !== was)
        frame.contentWindow?.postMessage({ trestlePointing: props.pointing } satisfies PageOrder, origin);
      return props.pointing;
    }, false);
    onCleanup(() => {
      outer.defaultView?.removeEventListener("message", hear);
      frame.remove();
    });
  });
  return (
    <div class="flex min-h-0 flex-1 justify-center bg-muted">
      <iframe
        title="Preview"
        allow={ALLOWED}
        src={`${MAIN_URL}/frame/preview`}
        class="h-full max-w-full"
        style={{ width: props.narrow ? "390px" : "100%" }}
        onLoad={({ currentTarget }) => setHolder(currentTarget.contentDocument)}
      />
    </div>
  );
}
