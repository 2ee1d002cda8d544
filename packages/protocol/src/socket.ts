/** The WebSocket close code for a token that is unknown, revoked or expired. Retrying cannot help. */
export const SIGNED_OUT_CLOSE_CODE = 4401;

/** The address of an environment's API socket, from its URL. */
export function socketUrl(environmentUrl: string): string {
  return `${environmentUrl.replace(/^http/, "ws").replace(/\/$/, "")}/trpc`;
}

/** Where a bridge passes calls on to one of its SSH environments. */
export const tunnelUrl = (bridgeUrl: string, name: string): string =>
  `${bridgeUrl.replace(/\/$/, "")}/env/${encodeURIComponent(name)}`;

/**
 * A socket through a tunnel offers this subprotocol, and its token as a second. In its first message, the token
 * would reach the other machine.
 */
export const TUNNEL_PROTOCOL = "trestle";

export const tunnelProtocols = (token: string): string[] => [TUNNEL_PROTOCOL, token];
