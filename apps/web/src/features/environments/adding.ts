import { PairResponse } from "@trestle/protocol/access";
import { isLoopback } from "@trestle/protocol/pairing-link";
import { MAIN_URL } from "../../client/base-path.ts";
import { browserStore } from "../../client/browser-store.ts";
import type { Environment } from "../../client/environment.ts";
import { environments } from "../../client/environments.ts";
import { redeem } from "../../client/pairing.ts";
import { changeRoster } from "../../client/roster.ts";

const ANSWER_MS = 15_000;

/** Pairs with another bridge, or again with one that has signed this browser out. */
export async function addEnvironment(address: string, code: string, label: string): Promise<void> {
  const url = checkAddress(address);
  const answer = await redeem(url, code, AbortSignal.timeout(ANSWER_MS)).catch((error: unknown) => {
    if (error instanceof SyntaxError) return null;
    if (!(error instanceof TypeError || error instanceof DOMException)) throw error;
    throw new Error(
      `Nothing at ${url} answered this browser. Check that Trestle runs there and that this device can reach it. Behind a tunnel, correct the address.`,
    );
  });
  const { data: paired } = PairResponse.safeParse(answer);
  if (!paired) throw new Error(`What answers at ${url} is not a Trestle that this version can pair with.`);
  const { environmentId: id } = paired;

  const known = environments().find((environment) => environment.id === id);
  if (known?.isMain) throw new Error(`That link is for ${known.name()}, which serves this page.`);
  if (known?.tunnel) throw new Error(`That link is for ${known.name()}, which is here already, through SSH.`);
  if (known?.isOwner && paired.role !== "owner" && known.state() !== "signed-out")
    throw new Error(`This browser owns ${known.name()}, so the guest's link was not kept.`);
  // An id is only what a bridge claims, and must not let it take the place of one that is working.
  if (known && known.url !== url && known.state() === "online")
    throw new Error(`That is ${known.name()}, which is connected at ${known.url}. Remove it first.`);

  const credential = { ...paired, url };
  await changeRoster(({ added, preferences }) => ({
    added: known ? added.map((old) => (old.environmentId === id ? credential : old)) : [...added, credential],
    preferences: {
      ...preferences,
      [id]: {
        label: label.trim() || preferences[id]?.label,
        pluginUi: known?.url === url && known.loadsPluginUi(),
      },
    },
  }));
}

function checkAddress(address: string): string {
  const text = address.trim();
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text))
    throw new Error("Give an address that starts with http:// or https://.");
  const { origin, pathname, protocol, hostname } = new URL(text);
  const url = origin + pathname.replace(/\/+$/, "");
  if (url === MAIN_URL)
    throw new Error(
      `${url} is the Trestle that serves this page. If the link comes from another machine, give the address at which this browser reaches that one, such as a tunnel's.`,
    );
  if (location.protocol === "https:" && protocol === "http:" && !isLoopback(hostname))
    throw new Error(
      `This page uses HTTPS, so the browser will not let it reach ${url} over plain HTTP. Serve that Trestle with TLS too, or reach it through a tunnel on localhost.`,
    );
  return url;
}

/** Erases its token and all else that this browser kept of it. */
export async function removeEnvironment({
  api,
  id,
  isOwner,
  state,
  status,
  tunnel,
}: Environment): Promise<void> {
  const session = status()?.session;
  if (tunnel) await environments()[0]?.api.ssh.remove.mutate({ name: tunnel()?.name ?? "" });
  else if (isOwner && session && state() === "online") {
    // The bridge closes the socket instead of answering. If it is slow, the token is erased all the same.
    const revoking = api.access.revoke.mutate({ id: session.id }).catch(() => {});
    await Promise.race([revoking, new Promise((resolve) => setTimeout(resolve, 1000))]);
  }
  await changeRoster(({ added, preferences }) => ({
    added: added.filter(({ environmentId }) => environmentId !== id),
    preferences: { ...preferences, [id]: undefined },
  }));
  await browserStore.erase([id]);
}
