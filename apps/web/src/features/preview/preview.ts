import { LIMITS } from "@trestle/protocol/limits";
import type { PageReport, PreviewState } from "@trestle/protocol/preview";
import { messageOf } from "@trestle/protocol/refusal";
import { batch, createEffect, createMemo, createSignal, on, onCleanup } from "solid-js";
import { createStore, type SetStoreFunction } from "solid-js/store";
import { useEnvironment } from "../../client/context.ts";
import { environments } from "../../client/environments.ts";
import { isNarrow, isPageVisible } from "../../ui/media.ts";
import { attempt, toast } from "../../ui/toasts.tsx";
import { useThread } from "../../workbench/thread-context.ts";
import { appendToMessage, goToMessage } from "../composer/quoting.ts";
import { describeElement } from "./page-text.ts";

interface Page {
  server: PreviewState | undefined;
  link: string | undefined;
  problem: string | undefined;
  path: string;
  errors: string[];
  /** The inspector runs in the page. */
  isInspected: boolean;
  hasStorage: boolean;
  pointing: boolean;
}

/** The thread's previewed page, as its panel knows it. */
export interface Preview {
  page: Page;
  set: SetStoreFunction<Page>;
  /** As the thread's own machine would write it. */
  address(): string;
  /** Loads a page anew. With no port, it stays on the one that is chosen. */
  go(path: string, port?: number): Promise<void>;
  newLink(): Promise<string>;
  hear(report: PageReport): void;
}

/** So that a thread's preview is where it was left, while the app's page lasts. */
const lastPaths = new Map<string, string>();

export function createPreview(): Preview {
  const environment = useEnvironment();
  const { api, isOwner } = environment;
  const { thread } = useThread();
  const threadId = thread.id;
  const [page, set] = createStore<Page>({
    server: undefined,
    link: undefined,
    problem: undefined,
    path: lastPaths.get(threadId) ?? "/",
    errors: [],
    isInspected: false,
    hasStorage: true,
    pointing: false,
  });
  onCleanup(() => lastPaths.set(threadId, page.path));
  const [asked, askAgain] = createSignal(undefined, { equals: false });
  const port = createMemo(() => thread.preview?.port);
  const address = (): string => (port() ? `localhost:${port()}${page.path}` : "");
  const newLink = (): Promise<string> => {
    const wanted = { threadId, port: port() ?? 0, path: page.path };
    const [main, name] = [environments()[0], environment.tunnel?.()?.name];
    return main && name
      ? main.api.preview.linkThrough.query({ ...wanted, name, seenAs: main.url })
      : api.preview.link.query({ ...wanted, seenAs: environment.url });
  };
  const go: Preview["go"] = async (path, wanted) => {
    if (wanted !== undefined && wanted !== port())
      await api.preview.choose.mutate({ threadId, port: wanted });
    set({ path });
    askAgain();
  };

  createEffect(() => {
    if (!isPageVisible()) return;
    const onData = (server: PreviewState): void => set({ server });
    const onError = (error: unknown): void => set({ problem: messageOf(error) });
    onCleanup(api.preview.watch.subscribe({ threadId }, { onData, onError }).unsubscribe);
  });
  // The port that the thread was given for its server needs no asking.
  const servesUnchosen = createMemo(
    () => isOwner && !port() && !!page.server?.offered.some((each) => each.port === thread.port),
  );
  createEffect(
    () =>
      servesUnchosen() &&
      attempt("Could not open the preview", () => api.preview.choose.mutate({ threadId })),
  );

  // A pass ends with the bridge that gave it.
  const gatewayPid = (): unknown => environment.tunnel && environments()[0]?.status()?.pid;
  const answering = createMemo(
    () => page.server?.answering === port() && `${port()} ${page.server?.bridge} ${gatewayPid()}`,
  );
  createEffect(
    on([answering, asked], ([isAnswering]) => {
      let isCurrent = true;
      onCleanup(() => {
        isCurrent = false;
      });
      const show = (link?: string, problem?: string): unknown =>
        isCurrent && set({ link, problem, errors: [], isInspected: false, pointing: false });
      if (isAnswering) newLink().then(show, (error: unknown) => show(undefined, messageOf(error)));
      else show();
    }),
  );

  const mention = (element: string): void => {
    appendToMessage(environment, thread, element);
    const run = (): void => goToMessage(environment, thread);
    // Closing the panel to show the composer would end the page, with all that was done in it.
    if (isNarrow()) toast({ title: "Added to your message", action: { label: "Write it", run } });
    else run();
  };
  const hear = (report: PageReport): void =>
    batch(() => {
      if ("path" in report && report.path.startsWith("/")) set({ path: report.path });
      if (report.type === "loaded")
        set({ errors: [], isInspected: true, hasStorage: report.hasStorage, pointing: false });
      if (
        report.type === "error" &&
        !page.errors.includes(report.text) &&
        page.errors.length < LIMITS.previewErrors
      )
        set("errors", page.errors.length, report.text);
      // A page can claim a click at any time, and is believed only while the user is pointing.
      if (report.type === "picked" && page.pointing) mention(describeElement(address(), report));
      if (report.type === "picked" || report.type === "cancelled") set({ pointing: false });
    });

  return { page, set, address, go, newLink, hear };
}
