export interface PairingLink {
  /** The environment's URL, with no slash at its end. */
  address: string;
  /** The thread that it opens at. */
  threadId?: string | null;
  code: string;
}

const LINK = /(https?:\/\/[^\s#?]+?)(?:\/threads\/([\da-f-]{36}))?\/*(?:\?[^\s#]*)?#pair=(\w+)/i;

/** The code is in the fragment, which browsers keep out of requests, and so out of proxies' logs. */
export function formatPairingLink({ address, threadId, code }: PairingLink): string {
  return `${address}/${threadId ? `threads/${threadId}` : ""}#pair=${code}`;
}

/** Finds the link in what was pasted, which may be the whole line that the CLI printed. */
export function parsePairingLink(text: string): PairingLink | undefined {
  const [, address, threadId, code] = LINK.exec(text.slice(0, 4096)) ?? [];
  return address && code ? { address, threadId, code } : undefined;
}

/** Whether a URL's host name leads only to the machine that it is used on. */
export function isLoopback(hostname: string): boolean {
  return /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/i.test(hostname);
}
