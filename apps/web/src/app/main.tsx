import { guardGestures } from "@trestle/design/gestures.ts";
import { messageOf } from "@trestle/protocol/refusal";
import { createEffect, createMemo, createSignal, type JSX, lazy, Show } from "solid-js";
import { render } from "solid-js/web";
import { MAIN_URL } from "../client/base-path.ts";
import { createEnvironment } from "../client/environment.ts";
import { connectAll } from "../client/environments.ts";
import {
  type Credential,
  forgetCredential,
  pair,
  pairingCodeIn,
  storedCredential,
} from "../client/pairing.ts";
import { loadRoster } from "../client/roster.ts";
import { shieldComposition } from "../ui/browser.ts";
import { keepFocusInPlace } from "../ui/focus.ts";
import { applyAppearance } from "../workbench/appearance.ts";
import { loadLayout } from "../workbench/layout.ts";
import { App, ThreadPage } from "./app.tsx";

const PairScreen = lazy(() => import("../features/environments/pair-screen.tsx"));

/** The lists usually come sooner. Drawing the app without them would hold up the socket, and be done twice. */
const LISTS_WAIT_MS = 150;

const openedThread = (): string | undefined => /\/threads\/([^/]+)/.exec(location.pathname)?.[1];

interface SignIn {
  credential?: Credential;
  problem?: string;
  /** The link failed, but the browser still has an earlier one's access to something else. */
  hasOtherAccess?: boolean;
}

async function signIn(): Promise<SignIn> {
  const code = pairingCodeIn(location.hash);
  if (!code) return { credential: await storedCredential(MAIN_URL) };
  // The router keeps its place in the state, and tells Back from Forward by it.
  history.replaceState(history.state, "", location.pathname + location.search);
  try {
    return { credential: await pair(MAIN_URL, code) };
  } catch (error) {
    const credential = await storedCredential(MAIN_URL);
    const problem = messageOf(error);
    // A used link is harmless in a browser that may already see what it leads to.
    const leadsElsewhere = credential?.threadId && !location.pathname.includes(credential.threadId);
    return leadsElsewhere ? { problem, hasOtherAccess: true } : { credential, problem };
  }
}

function Root(props: { initial: SignIn }): JSX.Element {
  const [current, setCurrent] = createSignal(props.initial);
  applyAppearance();
  // A link pasted into this tab changes only the fragment, which loads nothing by itself.
  window.addEventListener("hashchange", () => pairingCodeIn(location.hash) && location.reload());

  const signOut = async ({ token, role }: Credential): Promise<void> => {
    const stored = await storedCredential(MAIN_URL);
    // Another tab may have paired again meanwhile.
    if (stored && stored.token !== token) return void setCurrent({ credential: stored });
    await forgetCredential(MAIN_URL);
    const advice = role === "guest" ? "Ask the owner for a new link" : "Pair it again";
    setCurrent({ problem: `This browser's access was revoked or has expired. ${advice}.` });
  };

  return (
    <Show
      when={current().credential}
      keyed
      fallback={
        <PairScreen
          problem={current().problem}
          hasOtherAccess={current().hasOtherAccess}
          onPaired={(credential) => setCurrent({ credential })}
        />
      }
    >
      {(credential) => {
        const environment = createEnvironment(credential);
        createEffect(() => environment.state() === "signed-out" && signOut(credential));
        connectAll(environment, credential, openedThread());
        const [waited, setWaited] = createSignal(false);
        setTimeout(() => setWaited(true), LISTS_WAIT_MS);
        const { threads, projects } = environment;
        const isReady = createMemo(
          (was) =>
            was ||
            waited() ||
            [threads, projects].every((list) => list.fresh() || list.snapshot().length > 0),
        );
        return (
          <Show when={isReady()}>
            <App main={environment} />
          </Show>
        );
      }}
    </Show>
  );
}

shieldComposition();
guardGestures();
keepFocusInPlace();
if (openedThread()) void ThreadPage.preload().catch(() => {});
const root = document.getElementById("app") ?? document.body;
Promise.all([signIn(), loadLayout(), loadRoster()]).then(
  ([initial]) => render(() => <Root initial={initial} />, root),
  (error: unknown) => {
    root.textContent = `Trestle needs this browser's storage, and could not open it (${messageOf(error)}). Allow site data, then reload.`;
  },
);
