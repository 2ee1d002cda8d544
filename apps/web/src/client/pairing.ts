import type { PairRequest, PairResponse } from "@trestle/protocol/access";
import { browserStore } from "./browser-store.ts";
import { refusalIn } from "./http.ts";

export interface Credential extends PairResponse {
  url: string;
}

const keyFor = (url: string): string[] => ["credentials", url];

export function storedCredential(url: string): Promise<Credential | undefined> {
  return browserStore.get(keyFor(url));
}

export function forgetCredential(url: string): Promise<void> {
  return browserStore.set(keyFor(url), undefined);
}

export function pairingCodeIn(link: string): string | undefined {
  return /^[^#]*#pair=(\w+)/.exec(link)?.[1];
}

/** Trades a one-time code for a token. */
export async function redeem(url: string, code: string, signal?: AbortSignal): Promise<unknown> {
  const request: PairRequest = { code, label: describeBrowser() };
  const response = await fetch(`${url}/api/pair`, { method: "POST", body: JSON.stringify(request), signal });
  if (!response.ok) throw await refusalIn(response);
  return response.json();
}

/** Pairs with the bridge that served this page, and keeps the token. */
export async function pair(url: string, code: string): Promise<Credential> {
  const credential: Credential = { ...((await redeem(url, code)) as PairResponse), url };
  const existing = await storedCredential(url);
  // An owner who opens a guest's link, to try it, must not be locked out by it.
  const outranked =
    existing?.role === "owner" &&
    credential.role !== "owner" &&
    existing.environmentId === credential.environmentId;
  if (!outranked) await browserStore.set(keyFor(url), credential);
  return credential;
}

function describeBrowser(): string {
  const named = (names: string[]): string | undefined =>
    names.find((name) => navigator.userAgent.includes(name));
  const system = named(["Android", "iPhone", "iPad", "Mac", "Windows", "Linux"]);
  return [named(["Firefox", "Chrome", "Safari"]) ?? "Browser", system].filter(Boolean).join(" on ");
}
