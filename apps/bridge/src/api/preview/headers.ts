import type { IncomingHttpHeaders } from "node:http";
import { isLoopback } from "@trestle/protocol/pairing-link";

const PASS_COOKIE = "trestle-preview-";
/** In a frame the preview is another site's guest, and browsers keep no other kind of cookie for it. */
const FRAMED = "; SameSite=None; Secure; Partitioned";

const cookiesIn = ({ cookie = "" }: IncomingHttpHeaders): string[] =>
  cookie.split(";").flatMap((each) => each.trim() || []);

const hostOf = (url: string): string | undefined => (URL.canParse(url) ? new URL(url).host : undefined);

/** Whether browsers take a `Secure` cookie from it. */
const isSecure = ({ protocol, hostname }: URL): boolean => protocol === "https:" || isLoopback(hostname);

/** Cookies do not tell ports apart, so the name has the label too. */
export const passCookie = (label: string, secret: string, origin: URL): string =>
  `${PASS_COOKIE}${label}=${secret}; Path=/; HttpOnly${isSecure(origin) ? FRAMED : "; SameSite=Lax"}`;

export const passSecrets = (headers: IncomingHttpHeaders): string[] =>
  cookiesIn(headers).flatMap((cookie) =>
    cookie.startsWith(PASS_COOKIE) ? cookie.replace(/^[^=]*=/, "") : [],
  );

export const isNavigation = (headers: IncomingHttpHeaders): boolean =>
  headers["sec-fetch-mode"]
    ? headers["sec-fetch-mode"] === "navigate"
    : !!headers.accept?.startsWith("text/html");

/** Another page in the same window, such as a plugin's frame, sends the preview's cookie too. */
export function isFromAnotherPage(headers: IncomingHttpHeaders, origin: URL): boolean {
  const site = headers["sec-fetch-site"];
  if (site) return site !== "same-origin" && site !== "none";
  return headers.origin !== undefined && headers.origin !== origin.origin;
}

/** Makes a request look as if the browser had gone to the server itself, since dev servers refuse other names. */
export function disguiseRequest(headers: IncomingHttpHeaders, origin: URL, port: number): void {
  const local = `localhost:${port}`;
  headers.host = local;
  for (const name of ["origin", "referer"] as const)
    if (hostOf(headers[name] ?? "") === origin.host)
      headers[name] = headers[name]?.replace(origin.origin, `http://${local}`);
  for (const name of Object.keys(headers)) if (/^(x-forwarded-|forwarded$)/.test(name)) delete headers[name];
  headers.cookie = cookiesIn(headers)
    .filter((cookie) => !cookie.startsWith(PASS_COOKIE))
    .join("; ");
  if (!headers.cookie) delete headers.cookie;
  // The inspector goes into the page's text.
  if (isNavigation(headers)) headers["accept-encoding"] = "identity";
}

/** Lets the answer be framed, and keeps its redirects and cookies on the preview's origin. */
export function adaptResponse(headers: IncomingHttpHeaders, origin: URL, port: number): void {
  delete headers["x-frame-options"];
  // On a port of its own, these would reach the app's host name.
  for (const name of ["strict-transport-security", "alt-svc", "clear-site-data"]) delete headers[name];
  const policy = headers["content-security-policy"];
  if (policy) headers["content-security-policy"] = String(policy).replace(/frame-ancestors[^;,]*;?/gi, "");
  const own = new RegExp(`^(https?:)?//(localhost|127\\.0\\.0\\.1|\\[::1\\]):${port}(?=[/?#]|$)`, "i");
  headers.location &&= headers.location.replace(own, origin.origin);
  headers["set-cookie"] &&= headers["set-cookie"].flatMap((cookie) => {
    if (cookie.startsWith(PASS_COOKIE)) return [];
    const hostOnly = cookie.replace(/;\s*domain=[^;]*/gi, "");
    const plain = hostOnly.replace(/;\s*(samesite=[^;]*|secure|partitioned)\s*(?=;|$)/gi, "");
    return isSecure(origin) ? plain + FRAMED : plain;
  });
  // A proxy in front of the bridge must not hand the page to those who have no pass.
  headers["cache-control"] = ["private", ...(headers["cache-control"]?.split(/\s*,\s*/) ?? [])]
    .filter((part, index) => index === 0 || !/^(public|private|s-maxage)/i.test(part))
    .join(", ");
}
